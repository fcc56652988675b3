"""Telling whether stored answers still hold."""
