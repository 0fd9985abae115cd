"""Data sets, metrics and plots."""
