"""Figures and trees as sentences, tables and files. Nothing here knows Qt."""
