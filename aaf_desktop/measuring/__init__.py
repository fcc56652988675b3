"""From trees, gold and ratings to the table of outcomes, and its figures."""
