"""Targets, keyframes, results, the best path and the project file."""
