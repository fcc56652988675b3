"""The evaluation of a folder of runs, as tables, plots and a page."""
