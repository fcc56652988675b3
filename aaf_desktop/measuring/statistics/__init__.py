"""Averages, intervals and tests."""
