"""What a window has open and remembers. Nothing here knows Qt."""
