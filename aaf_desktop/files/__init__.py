"""Bytes and text on disk: decoding, JSON, YAML, XML and safe writing."""
