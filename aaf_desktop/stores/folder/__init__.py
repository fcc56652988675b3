"""A data set as a folder."""
