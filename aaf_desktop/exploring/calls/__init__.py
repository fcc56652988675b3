"""Calling agents: caches, retries, limits and other programs."""
