"""Overlays and effects."""
