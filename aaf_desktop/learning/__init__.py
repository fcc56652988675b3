"""Learning a rating from gold: features, fitting, held-out figures, and the exported scorer."""
