import numpy as np
from PIL import Image

from trackapp.video.opening import open_clip


def test_images_come_in_natural_order_whatever_their_kind(tmp_path):
    folder = tmp_path / "猫 100%"
    folder.mkdir()
    Image.new("RGB", (40, 20), (10, 10, 10)).save(folder / "f1.png")
    Image.new("L", (40, 20), 20).save(folder / "F2.JPG")
    Image.fromarray(np.full((20, 40), 30 * 257, np.uint16)).save(folder / "f10.png")
    turned, exif = Image.new("RGB", (20, 40), (40, 40, 40)), Image.Exif()
    exif[0x0112] = 6
    turned.save(folder / "f11.jpeg", exif=exif)
    for stray in ("notes.txt", "._f1.png", "Thumbs.db", "f12.png"):
        (folder / stray).write_text("not an image")
    with open_clip(folder) as clip:
        images = [frame.image for frame in clip.frames()]
        assert "1 of its 5 frames" in clip.damage()
    assert [(image.shape, round(image.mean())) for image in images] == [
        ((20, 40, 3), level) for level in (10, 20, 30, 40)
    ]
