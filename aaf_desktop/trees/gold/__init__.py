"""The truth: judgments and references."""
