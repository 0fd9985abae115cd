import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from pycocotools import mask as coco_mask

from tests.support.scenes import iou
from trackapp.imports.coco_masks import mask_of


@given(arrays(bool, array_shapes(min_dims=2, max_dims=2, max_side=7)), st.integers(1, 40))
def test_packed_runs_match_pycocotools(blocks, zoom):
    mask = blocks.repeat(zoom, 0).repeat(zoom, 1)
    packed, size = coco_mask.encode(np.asfortranarray(mask, np.uint8)), mask.shape[::-1]
    assert np.array_equal(mask_of({**packed, "counts": packed["counts"].decode()}, size)().full(*size), mask)


@given(st.integers(0, 1000))
def test_polygons_match_pycocotools(seed):
    random, turns = np.random.default_rng(seed), np.exp(2j * np.pi * np.arange(9) / 9)
    rings = [complex(*random.uniform(0, 150, 2)) + turns * random.uniform(20, 50, 9) for _ in range(2)]
    polygons = [np.column_stack([ring.real, ring.imag]).ravel().tolist() for ring in rings]
    theirs = coco_mask.decode(coco_mask.merge(coco_mask.frPyObjects(polygons, 150, 200))) > 0
    assert iou(mask_of(polygons, (200, 150))().full(200, 150), theirs) > 0.96
