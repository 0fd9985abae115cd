# ruff: noqa: E402
"""The shipped graphs, against the original model as transformers runs it."""

import cv2
import numpy as np
import pytest

torch = pytest.importorskip("torch", reason="the train extra is not installed")

from trackapp_assets import DEMO
from transformers.models.sam2_video.modeling_sam2_video import Sam2VideoInferenceSession

from models.training.sam_graphs import DEVIATION, MEAN, load_sam
from tests.support.scenes import iou
from trackapp.masks.sam.layout import CROP_SIZE
from trackapp.masks.sam.networks import shared_networks
from trackapp.values import Box, Patch

WHOLE = Box(0, 0, CROP_SIZE, CROP_SIZE)
ON_THE_BALLOON = 150.0, 150.0


@pytest.fixture(scope="module")
def frames():
    video = cv2.VideoCapture(str(DEMO))
    return [video.read()[1][100 : 100 + CROP_SIZE, :CROP_SIZE].copy() for _ in range(16)][::5]


@pytest.fixture(scope="module")
def original(sam_weights):
    return load_sam(sam_weights).requires_grad_(False)


def session_of(frames):
    """In a clip of under 16 frames, the original would scale its pointers' ages by the clip's length."""
    video = (torch.from_numpy(np.stack(frames * 4)[..., ::-1].copy()).permute(0, 3, 1, 2) - MEAN) / DEVIATION
    session = Sam2VideoInferenceSession(video, CROP_SIZE, CROP_SIZE, dtype=torch.float32)
    session.obj_with_new_inputs = [1]
    return session, session.obj_id_to_idx(1)


def assert_alike(ours, theirs):
    """Rounding the weights to integers moves the log-odds a little."""
    theirs = theirs.pred_masks[0, 0].numpy()
    assert iou(ours > 0, theirs > 0) > 0.98 and np.corrcoef(ours.ravel(), theirs.ravel())[0, 1] > 0.99


def test_a_click_gives_the_originals_mask(frames, original, sam_weights):
    (session, target), networks = session_of(frames), shared_networks(sam_weights, 1)
    click = {"point_coords": torch.tensor([[[ON_THE_BALLOON]]]), "point_labels": torch.ones(1, 1, 1, dtype=torch.int32)}
    session.add_point_inputs(target, 0, click)
    candidates = networks.prompted(networks.see(frames[0], WHOLE), inside=[ON_THE_BALLOON])[1:]
    assert_alike(max(candidates, key=lambda each: each.quality).mask.values, original(session, frame_idx=0))


def test_a_mask_is_carried_through_frames_as_by_the_original(frames, original, sam_weights):
    (session, target), networks = session_of(frames), shared_networks(sam_weights, 1)
    rough = cv2.ellipse(np.zeros((CROP_SIZE, CROP_SIZE), np.uint8), (150, 150), (40, 45), 0, 0, 360, 1, -1) > 0
    session.add_mask_inputs(target, 0, torch.from_numpy(rough).float()[None, None])
    original(session, frame_idx=0)
    marked, recent = networks.memory_of_mark(networks.see(frames[0], WHOLE), Patch.of(rough)), []
    for index, frame in enumerate(frames[1:], 1):
        view = networks.see(frame, WHOLE)
        answer = networks.recalled(view, [marked], recent, 6, index)
        recent.insert(0, networks.memory_of_answer(view, answer))
        assert_alike(answer.mask.values, original(session, frame_idx=index))
