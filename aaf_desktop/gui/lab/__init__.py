"""The one page that serves all Lab tools."""
