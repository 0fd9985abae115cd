"""The window's state and background tasks, with no Qt."""
