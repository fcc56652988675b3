"""Plots, as matplotlib figures that know no window."""
