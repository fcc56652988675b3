"""One run as a file: EAGLE's JSON, or the compact form."""
