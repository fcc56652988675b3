"""The tabs and panels in which a run is inspected."""
