"""The frame loop: read, track, store, draw, record."""
