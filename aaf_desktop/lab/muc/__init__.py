"""Scoring filled templates against an answer key, as the MUC evaluations did."""
