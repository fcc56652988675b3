"""Ratings, scores, ranks and statistics over runs."""
