"""Ordering paths without knowing the truth."""
