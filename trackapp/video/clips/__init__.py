"""Sources that can rewind: video files and folders of images."""
