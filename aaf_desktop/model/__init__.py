"""What the product is about: hypotheses, runs, judgments, tables and errors."""
