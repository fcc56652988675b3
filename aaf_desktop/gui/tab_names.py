"""The tabs, in their order. The bundle has no plots, and so lacks the tabs that show some."""

from aaf_desktop.files.places import IS_BUNDLE

TABS = ("Overview", "Tree", "Paths", *(() if IS_BUNDLE else ("Ranks", "Details")))
