"""The icon and the demo clip."""

from pathlib import Path

ICON = Path(__file__).with_name("icon.svg")
DEMO = Path(__file__).with_name("demo.mp4")
DEMO_CLICKS = [(150.0, 250.0), (770.0, 400.0)]  # on the balloon and the boat, in the first frame
