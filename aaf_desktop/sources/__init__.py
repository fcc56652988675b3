"""Reading the files of the user's own programs."""
