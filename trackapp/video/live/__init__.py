"""Sources whose frames come once: cameras and streams."""
