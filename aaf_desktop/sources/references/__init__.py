"""Reading the right answers."""
