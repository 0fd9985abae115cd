"""Tracker and MultiTracker: one frame in, boxes and masks out."""
