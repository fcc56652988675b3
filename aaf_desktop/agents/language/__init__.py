"""The language pipeline: senses, topics and ontologies for any English text."""

from aaf_desktop.agents.language.assembly import pipeline

__all__ = ["pipeline"]
