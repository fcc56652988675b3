"""File formats, decoding and safe writing."""
