"""The formats in which other programs write hypotheses. Each is one file and one `Format`."""
