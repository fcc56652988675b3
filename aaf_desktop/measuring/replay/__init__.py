"""Replaying recorded trees under other settings, and what those spend and keep."""
