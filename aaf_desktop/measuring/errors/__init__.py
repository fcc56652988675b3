"""The errors of a diagnosis: what is mistaken for what, and in which texts."""
