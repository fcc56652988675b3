"""Agents, pipelines, strategies, and the explorer that turns them into runs."""
