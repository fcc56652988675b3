"""The Overview tab: the diagnosis, conclusion first."""
