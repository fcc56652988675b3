"""The public verbs. They take whatever the user holds."""
