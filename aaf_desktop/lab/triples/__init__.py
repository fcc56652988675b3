"""Event triples, scored against a gold standard as in the KYOTO project."""
