"""The dialogs that make runs."""
