"""One tree as people read it."""
