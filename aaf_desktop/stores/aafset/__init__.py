"""A data set as one file."""
