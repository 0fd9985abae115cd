import os

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")

import hypothesis
import pytest

hypothesis.settings.register_profile("quick", derandomize=True, deadline=None, max_examples=40, database=None)
hypothesis.settings.load_profile("quick")


@pytest.fixture(scope="session")
def play(tmp_path_factory):
    """Two objects that cross a 480x270 frame in 60 frames, with sound."""
    from tests.support.footage import film
    from tests.support.scenes import two_objects

    return film(two_objects(), tmp_path_factory.mktemp("footage") / "play.mp4", sound=True)


@pytest.fixture(scope="session")
def sam_weights():
    from trackapp.errors import WeightsError
    from trackapp.masks.sam.weights import find_weights

    try:
        return find_weights()
    except WeightsError as error:
        pytest.skip(str(error))
