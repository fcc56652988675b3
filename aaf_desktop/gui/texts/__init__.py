"""The list of texts beside the tabs."""
