"""Finding lists and trees of hypotheses in any JSON."""
