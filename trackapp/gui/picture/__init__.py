"""The picture, and the mouse's work on it."""
