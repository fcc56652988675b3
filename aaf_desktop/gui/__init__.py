"""The window: a thin front end, and the only package that imports Qt."""
