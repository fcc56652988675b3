"""From runs to the files that participants get."""
