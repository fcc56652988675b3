"""The command line: a thin front end that never imports Qt."""
