import pytest

import trackapp
from tests.support import stand_in
from tests.support.scenes import Actor, Play
from trackapp.engine import devices
from trackapp.values import Box

# It changes shape, or the networks would rest.
PLAY = Play([Actor(lambda i: Box.around(930 + i, 530, 60 + 6 * i, 60 - 6 * i))], (1920, 1080))


@pytest.fixture
def gpu(monkeypatch):
    """Makes the stand-in this machine's GPU. Set its `fault` to spoil each back end that is opened."""

    class Machine:
        fault = staticmethod(lambda backend, gpu_networks: None)

    def open_backend(threads, gpu_networks):
        backend = stand_in.open_backend(gpu_networks)
        Machine.fault(backend, gpu_networks)
        return backend

    monkeypatch.setattr(devices, "_gpu_backend", open_backend)
    devices.best_placement.cache_clear()
    yield Machine
    devices.best_placement.cache_clear()


def test_a_frame_uploads_one_region_and_waits_once(gpu):
    tracker = trackapp.Tracker()
    tracker.init(PLAY.frame(0), PLAY.box(0))
    tracker.update(PLAY.frame(1))
    stand_in.state.downloads = stand_in.state.uploaded = 0
    tracker.update(PLAY.frame(2))
    assert tracker.device == "cuda"
    assert stand_in.state.downloads == 1
    assert stand_in.state.uploaded < PLAY.frame(0).nbytes / 25


def test_a_gpu_that_computes_wrongly_is_not_trusted(gpu):
    gpu.fault = lambda backend, _: setattr(backend, "blur", lambda planes, taps: planes * 2.0)
    assert trackapp.Tracker().device == "cpu"
    assert "the CRF on the GPU differs" in devices.best_placement().reason
    with pytest.raises(trackapp.DeviceError, match="cannot use a GPU: the CRF"):
        trackapp.Tracker(device="cuda")


def test_a_broken_provider_leaves_the_networks_on_the_cpu(gpu):
    def no_cudnn(*_):
        raise OSError("no cuDNN")

    gpu.fault = lambda backend, gpu_networks: gpu_networks and setattr(backend, "network", no_cudnn)
    placement = devices.best_placement()
    assert (placement.networks, placement.maths, placement.reason) == ("cpu", "cuda", "no cuDNN")


def test_running_out_of_memory_is_a_clear_error_and_tracking_can_go_on(gpu, monkeypatch):
    tracker = trackapp.Tracker(device="cuda")
    tracker.init(PLAY.frame(0), PLAY.box(0))
    with monkeypatch.context() as patch, pytest.raises(trackapp.DeviceError, match="out of memory"):
        patch.setattr(stand_in.state, "memory", 1000)
        tracker.update(PLAY.frame(1))
    assert tracker.update(PLAY.frame(1))[0] and tracker.box.overlap(PLAY.box(1)) > 0.8


def test_the_stand_in_refuses_to_mix_arrays():
    backend, host = stand_in.open_backend(), PLAY.frame(0)[:2, :2]
    with backend.working():
        device = backend.upload(host)
        for mix in (lambda: device + host, lambda: host + device, lambda: backend.xp.exp(host)):
            with pytest.raises(TypeError):
                mix()
