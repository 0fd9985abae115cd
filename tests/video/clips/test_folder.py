import os
from functools import partial

import cv2
import numpy as np
import pytest
import tifffile
from PIL import Image

from trackapp.errors import SourceError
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


def spots(count=10, floor=200, peak=700, dtype=np.uint16):
    """A spot that moves right by a pixel a frame, and fades to half."""
    y, x = np.mgrid[:48, :64]
    shapes = [(1 - i / (2 * count)) * np.exp(-((x - 20 - i) ** 2 + (y - 24) ** 2) / 32) for i in range(count)]
    return (floor + (peak - floor) * np.array(shapes)).astype(dtype)


def greys(path):
    with open_clip(path) as clip:
        images = np.array([frame.image for frame in clip.frames()])
        with clip.reopened() as other:
            assert np.array_equal(other.frame(len(clip) - 1).image, images[-1])
    assert images.dtype == np.uint8 and images.shape[3] == 3
    return images


def page_by_page(path, images):
    with tifffile.TiffWriter(path) as file:
        for image in images:
            file.write(image)


def split_in_two(path, images):
    path.mkdir()
    for name, part in (("a_1.tif", images[:5]), ("a_2.tif", images[5:])):
        tifffile.imwrite(path / name, part)


def one_file_each(suffix):
    def save(path, images):
        path.mkdir()
        for index, image in enumerate(images):
            cv2.imencode(suffix, image)[1].tofile(path / f"{index}{suffix}")

    return save


SAVERS = {
    "stack": tifffile.imwrite,
    "LZW": partial(tifffile.imwrite, compression="lzw"),
    "big-endian": partial(tifffile.imwrite, byteorder=">", bigtiff=True),
    "ImageJ": partial(tifffile.imwrite, imagej=True),
    "ImageJ, past 4 GB": partial(tifffile.imwrite, imagej=True, truncate=True, byteorder=">"),
    "OME": partial(tifffile.imwrite, ome=True, metadata={"axes": "TYX"}),
    "no metadata": partial(tifffile.imwrite, metadata=None),
    "page by page": page_by_page,
    "split": split_in_two,
    "folder of TIFF": one_file_each(".tif"),
}


@pytest.mark.parametrize("saver", SAVERS)
@pytest.mark.parametrize(
    "values", [(200, 700, np.uint16), (40_000, 41_000, np.uint16), (-3e-4, 2e-4, np.float32)], ids=str
)
def test_deep_images_share_one_range_of_brightness(tmp_path, saver, values):
    SAVERS[saver](tmp_path / "a.tif", spots(10, *values))
    assert np.abs(greys(tmp_path / "a.tif")[..., 1] - spots(10, 0, 255, float)).max() < 10


@pytest.mark.parametrize("suffix", [".png", ".pgm"])
def test_ten_bits_in_sixteen_are_visible_despite_a_hot_pixel(tmp_path, suffix):
    images = spots()
    images[:, 5, 5] = 65_535
    one_file_each(suffix)(tmp_path / "a", images)
    assert np.abs(greys(tmp_path / "a")[..., 1] - spots(10, 0, 255, float))[:, 10:].max() < 10


def test_gaps_in_float_images_are_black(tmp_path):
    images = spots(dtype=np.float32)
    images[:, :8] = np.nan
    tifffile.imwrite(tmp_path / "a.tif", images)
    shown = greys(tmp_path / "a.tif")
    assert not shown[:, :8].any() and shown[0, 24, 20, 0] == 255


@pytest.mark.parametrize(
    ("convert", "options"),
    [
        (lambda rgb: rgb, {"photometric": "rgb"}),
        (lambda rgb: rgb * np.uint16(257), {"photometric": "rgb"}),
        (lambda rgb: rgb / np.float32(255), {"photometric": "rgb"}),
        (lambda rgb: rgb.transpose(0, 3, 1, 2), {"photometric": "rgb", "planarconfig": "separate"}),
        (lambda rgb: rgb.transpose(0, 3, 1, 2), {"imagej": True, "metadata": {"axes": "TCYX"}}),
        (lambda rgb: np.rot90(rgb, 1, (1, 2)), {"photometric": "rgb", "extratags": [(274, "H", 1, 6)]}),
    ],
    ids=["8 bits", "16 bits", "float", "planar", "channels", "turned"],
)
def test_a_stack_in_colour_keeps_its_colours(play, tmp_path, convert, options):
    frames = np.array([play.frame(index) for index in range(5)])
    tifffile.imwrite(tmp_path / "a.TIFF", convert(frames[..., ::-1]), **options)
    assert np.array_equal(greys(tmp_path / "a.TIFF"), frames)


def test_a_palette_and_inverted_greys_are_applied(tmp_path):
    images, ramp = spots(10, 0, 255, np.uint8), np.arange(256, dtype=np.uint16) * 257
    tifffile.imwrite(tmp_path / "green.tif", images, colormap=np.array([0 * ramp, ramp, 0 * ramp]))
    tifffile.imwrite(tmp_path / "inverted.tif", ~images, photometric="miniswhite")
    assert np.array_equal(greys(tmp_path / "green.tif"), images[..., None] * [0, 1, 0])
    assert np.array_equal(greys(tmp_path / "inverted.tif")[..., 0], images)


def test_a_stack_in_both_depth_and_time_is_refused_by_name(tmp_path):
    tifffile.imwrite(tmp_path / "a.tif", spots().reshape(5, 2, 48, 64), imagej=True, metadata={"axes": "TZYX"})
    with pytest.raises(SourceError, match=r"a\.tif has planes along several axes \(5 in T, 2 in Z\)"):
        open_clip(tmp_path / "a.tif")


@pytest.mark.parametrize("saver", ["stack", "LZW", "ImageJ", "page by page"])
def test_a_stack_that_is_cut_short_says_so(tmp_path, saver):
    SAVERS[saver](path := tmp_path / "a.tif", spots())
    os.truncate(path, path.stat().st_size * 2 // 3)
    with open_clip(path) as clip:
        count = sum(1 for _ in clip.frames())
        assert count and f"is damaged: {2 if saver == 'page by page' else 10 - count} of" in clip.damage()


def test_frames_have_names_only_if_each_has_its_own_file(tmp_path):
    for name, names in (("a_1.tif", ["a_1.tif"]), ("a_2.tif", None)):
        tifffile.imwrite(tmp_path / name, spots(1 if names else 2))
        with open_clip(tmp_path) as clip:
            assert clip.image_names == names
