"""The Ranks and Details tabs, the panel of weights, and exporting the report."""
