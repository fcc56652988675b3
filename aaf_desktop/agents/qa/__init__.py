"""Question answering as a pipeline of hypotheses."""

from aaf_desktop.agents.qa.assembly import pipeline

__all__ = ["pipeline"]
