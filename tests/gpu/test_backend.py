import gc
import weakref

import onnxruntime
import pytest

import trackapp
from tests.support import stand_in
from tests.support.networks import tracker_inputs
from tests.support.scenes import Actor, Play
from trackapp.engine import devices, verdicts
from trackapp.engine.workloads import Work, seconds_a_frame
from trackapp.values import Box

# It changes shape, or the networks would rest.
PLAY = Play([Actor(lambda i: Box.around(930 + i, 530, 60 + 6 * i, 60 - 6 * i))], (1920, 1080))


@pytest.fixture
def gpu(monkeypatch, tmp_path):
    """Makes the stand-in this machine's GPU. Set its `fault` to spoil each back end that is opened."""

    class Machine:
        fault = staticmethod(lambda backend, gpu_networks: None)
        card, opened, module = "Stand-in", 0, stand_in.backend_module()
        seconds = dict.fromkeys(Work, 0.5)

        def restart():
            devices.best_placement.cache_clear()
            devices.verdicts.cache_clear()
            Machine.opened = 0

    def open_backend(threads, gpu_networks):
        backend = Machine.module.CudaBackend(threads, gpu_networks)
        Machine.opened += 1
        Machine.fault(backend, gpu_networks)
        return backend

    monkeypatch.setattr(devices, "_gpu_backend", open_backend)
    monkeypatch.setattr(devices, "_card", lambda: Machine.card)
    monkeypatch.setattr(devices, "seconds_a_frame", lambda on, work: Machine.seconds[work] if on.name == "cuda" else 1)
    monkeypatch.setattr(verdicts, "folder", lambda: tmp_path)
    Machine.restart()
    yield Machine
    Machine.restart()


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


def test_auto_takes_the_gpu_only_for_work_at_which_it_is_faster_and_remembers_that(gpu, tmp_path):
    gpu.seconds[Work.BOXES] = 2
    assert [trackapp.Tracker(mask).device for mask in (False, True)] == ["cpu", "cuda"]
    assert trackapp.Tracker(device="cuda").device == "cuda"
    gpu.restart()
    gpu.seconds = {Work.BOXES: 0.5, Work.MASKS: 2}
    assert (trackapp.Tracker().device, gpu.opened) == ("cpu", 0)
    assert (trackapp.Tracker(True).device, gpu.opened) == ("cuda", 1)
    gpu.restart()
    next(tmp_path.iterdir()).write_text("[damaged")
    assert [trackapp.Tracker(mask).device for mask in (False, True)] == ["cuda", "cpu"]


@pytest.mark.parametrize("change", ["card", "software"])
def test_a_new_card_or_new_software_is_tried_again(gpu, monkeypatch, change):
    gpu.fault = lambda backend, _: setattr(backend, "blur", lambda planes, taps: planes * 2.0)
    assert trackapp.Tracker().device == "cpu"
    gpu.fault = lambda backend, _: None
    gpu.restart()
    assert trackapp.Tracker().device == "cpu"
    gpu.restart()
    setattr(gpu, "card", "Another") if change == "card" else monkeypatch.setattr(verdicts, "_software", lambda: ["new"])
    assert trackapp.Tracker().device == "cuda"


def test_a_card_that_was_full_is_not_held_against_it_and_one_that_fails_later_is_left_alone(gpu, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(stand_in.state, "memory", 1000)
        assert trackapp.Tracker().device == "cpu"
    gpu.restart()
    assert trackapp.Tracker().device == "cuda"
    gpu.restart()
    gpu.fault = lambda backend, _: 1 / 0
    assert trackapp.Tracker().device == "cpu"


@pytest.mark.parametrize("work", Work)
def test_each_kind_of_work_is_timed_on_the_device(work):
    backend, stand_in.state.downloads = stand_in.open_backend(), 0
    assert seconds_a_frame(backend, work) > 0 and stand_in.state.downloads >= 9


def test_a_session_only_ever_sees_one_size_of_batch(gpu, monkeypatch):
    sizes, run = {}, onnxruntime.InferenceSession.run_with_iobinding

    def watched(session, binding, *options):
        run(session, binding, *options)
        sizes.setdefault(session, set()).add(binding.get_outputs()[0].shape()[0])

    monkeypatch.setattr(onnxruntime.InferenceSession, "run_with_iobinding", watched)
    with (backend := gpu.module.CudaBackend(1, True)).working():
        for count in (*range(1, 10), 1):
            backend.network("tracker", *map(backend.upload, tracker_inputs(count)))()
    assert list(sizes.values()) == [{1}, {2}, {4}, {8}, {16}]


def test_sessions_outlive_their_trackers_and_serve_the_next(gpu):
    made, make = [], gpu.module.cuda_session
    gpu.module.cuda_session = lambda *arguments: (made.append(weakref.ref(session := make(*arguments))), session)[1]
    counts = []
    for _ in range(3):
        trackapp.Tracker(device="cuda").init(PLAY.frame(0), PLAY.box(0))
        gc.collect()
        counts.append(len(made))
    assert counts[0] == counts[2] > 0 and all(session() for session in made)
    first, second = (gpu.module.CudaBackend(1, True) for _ in range(2))
    assert first._stream is not second._stream


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("CUDNN failure 5000", "the GPU failed.*CUDNN"),
        ("Failed to allocate memory for requested buffer", "out of memory"),
    ],
)
def test_a_failure_in_onnx_runtime_is_a_device_error(gpu, monkeypatch, text, message):
    def fail(*arguments):
        raise RuntimeError(f"Error in execution: {text}")

    tracker = trackapp.Tracker(device="cuda")
    tracker.init(PLAY.frame(0), PLAY.box(0))
    monkeypatch.setattr(onnxruntime.InferenceSession, "run_with_iobinding", fail)
    with pytest.raises(trackapp.DeviceError, match=message):
        tracker.update(PLAY.frame(1))
