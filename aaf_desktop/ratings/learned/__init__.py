"""A learned rating, as it rates and as it is stored."""
