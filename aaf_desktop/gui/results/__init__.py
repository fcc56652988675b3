"""The Results tab, and the dialog for weighted ratings."""
