"""The frame loop, and the jobs that are composed from it: track, correct and export."""
