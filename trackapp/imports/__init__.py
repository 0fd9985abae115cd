"""Reads other programs' labels."""
