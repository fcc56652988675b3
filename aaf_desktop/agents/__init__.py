"""The built-in pipelines, and the way to a user's own."""
