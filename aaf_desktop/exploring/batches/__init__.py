"""Exploring many texts, in workers or on a cluster."""
