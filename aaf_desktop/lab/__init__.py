"""Evaluation methods beside the main job."""
