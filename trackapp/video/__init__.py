"""Files, image folders, cameras and streams in; encoded video out."""
