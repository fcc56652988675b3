"""The boxes that say what is measured, and how."""
