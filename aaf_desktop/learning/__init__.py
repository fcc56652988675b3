"""Fitting ratings to gold, and measuring them on texts that they have not seen."""
