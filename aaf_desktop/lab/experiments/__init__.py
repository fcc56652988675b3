"""Question-answering experiments: datasets, chained tasks and cross-validated reports."""
