"""AAF Desktop."""
