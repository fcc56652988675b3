"""One person at work on a study."""
