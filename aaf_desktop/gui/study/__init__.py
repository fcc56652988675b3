"""The study's windows: the wizard, the study designer and the gold standard."""
