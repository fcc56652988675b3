"""The tabs, in their order. The bundle has no plots, and so lacks the tabs that show some."""

from aaf_desktop.files.places import IS_BUNDLE

TABS = ("Overview", "Errors", "Tree", "Paths", *(() if IS_BUNDLE else ("Ranks", "Details")))
TAB_NUMBERS = {"Overview": 1, "Tree": 2, "Paths": 3, "Ranks": 4, "Details": 5, "Errors": 6}
"""With Ctrl, their keys."""
