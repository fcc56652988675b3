"""The Errors tab, and the dialogs in which a text is tagged, annotated and corrected."""
