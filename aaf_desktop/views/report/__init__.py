"""The tables of an evaluation, and the report that holds them."""
