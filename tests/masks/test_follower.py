import numpy as np
import pytest

from trackapp.masks.follower import has_outgrown
from trackapp.masks.networks import Answer, Logits
from trackapp.masks.settings import MaskSettings
from trackapp.values import Box, Patch

BOX = Box(100, 100, 40, 40)


@pytest.mark.parametrize(
    ("left", "width", "quality", "leads"),
    [
        (100, 100, 0.9, True),
        (100, 100, 0.5, False),
        (100, 50, 0.9, False),
        (100, 15, 0.9, False),
        (135, 90, 0.9, False),
    ],
    ids=["it has turned side-on", "it is unsure", "it about fits", "it is partly covered", "it is on a neighbour"],
)
def test_only_a_sure_mask_that_holds_its_box_and_is_far_larger_leads(left, width, quality, leads):
    mask = Logits.of(Patch(left, 100, np.ones((40, width), bool)), 160)
    assert has_outgrown(Answer(mask, quality), BOX, MaskSettings()) == leads
