"""The icon, the demo clip and the script that makes the clip."""
