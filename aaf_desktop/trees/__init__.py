"""Hypothesis trees, their runs and data sets."""
