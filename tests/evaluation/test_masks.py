import cv2
import numpy as np
import pytest
from PIL import Image

from tests.support.scenes import iou
from trackapp.errors import InputError
from trackapp.evaluation.masks import MaskReader

SIZE = 160, 120


def disc(x=50, level=255, line=cv2.LINE_8):
    return cv2.circle(np.zeros(SIZE[::-1], np.uint8), (x, 60), 25, level, -1, line)


def through_jpeg(image):
    return cv2.imdecode(cv2.imencode(".jpg", image, [cv2.IMWRITE_JPEG_QUALITY, 75])[1], cv2.IMREAD_GRAYSCALE)


SOFT = {
    "a.jpg": disc,
    "red.jpg": lambda x: np.dstack([disc(x, 128), disc(x, 0), disc(x, 0)]),
    "anti-aliased.png": lambda x: disc(x, line=cv2.LINE_AA),
    "feathered.png": lambda x: cv2.GaussianBlur(disc(x), (0, 0), 2),
    "once a JPEG.png": lambda x: through_jpeg(disc(x)),
    "alpha.png": lambda x: np.dstack([np.full((*SIZE[::-1], 3), 255, np.uint8), disc(x, line=cv2.LINE_AA)]),
}


@pytest.mark.parametrize("name", SOFT)
def test_a_soft_mask_is_one_object_throughout(tmp_path, name):
    reader = MaskReader(SIZE)
    for x in (50, 57, -99):
        Image.fromarray(SOFT[name](x)).save(tmp_path / name)
        owners = reader.read(tmp_path / name)
        assert reader.ids == [255] and (iou(owners == 255, disc(x) > 0) > 0.93 if x > 0 else not owners.any())


@pytest.mark.parametrize("levels", [(1, 2), (128, 255), (254, 255)])
def test_exact_greys_are_objects(tmp_path, levels):
    Image.fromarray(expected := disc(40, levels[0]) + disc(110, levels[1])).save(tmp_path / "a.png")
    assert np.array_equal(MaskReader(SIZE).read(tmp_path / "a.png"), expected)


@pytest.mark.parametrize(("name", "levels"), [("a.jpg", (128, 255)), ("a.jpg", (1, 2)), ("a.png", (200, 255))])
def test_soft_masks_of_several_objects_are_refused_by_name(tmp_path, name, levels):
    Image.fromarray(disc(40, levels[0], cv2.LINE_AA) + disc(110, levels[1], cv2.LINE_AA)).save(tmp_path / name)
    with pytest.raises(InputError, match=f"{name} is a JPEG or has soft edges"):
        MaskReader(SIZE).read(tmp_path / name)
