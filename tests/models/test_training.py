# ruff: noqa: E402
import cv2
import numpy as np
import pytest

torch = pytest.importorskip("torch", reason="the train extra is not installed")

from models.training import __main__ as command
from models.training import loop
from models.training.crf_layer import CrfLayer
from models.training.drift import Drift
from models.training.filter_layer import SolveFilter, respond
from models.training.mask_memory import Memoriser
from models.training.mask_net import SKIP_NAMES, MaskNet
from models.training.photos import Library
from models.training.tracker_loss import corrected, sample_template
from models.training.tracker_net import TrackerNet
from models.training.tracker_sequences import tracker_batch
from models.training.trunk import STAGE_CHANNELS
from tests.support.scenes import two_objects
from trackapp.compute.cpu import CpuBackend
from trackapp.compute.sessions import Session
from trackapp.masks.crf import CrfSettings, mean_field, potts
from trackapp.masks.settings import CRF_ITERATIONS
from trackapp.tracking.filter import FilterStep
from trackapp.tracking.layout import CORRECTION_RIDGE, LABEL_SIGMA, STRIDE


def dense_solution(features, label, ridge):
    """The same regression, with every circular shift written out, for autograd to differentiate."""
    height, width = label.shape[-2:]
    rows = torch.stack([features.roll((-y, -x), (2, 3)).flatten() for y in range(height) for x in range(width)])
    normal = rows.T @ rows / len(rows) + ridge * torch.eye(rows.shape[1])
    return torch.linalg.solve(normal, rows.T @ label.flatten() / len(rows)).view_as(features)


@pytest.mark.parametrize("shape", [(3, 4, 6), (2, 5, 5), (1, 3, 4)])
def test_the_filter_and_its_backward_pass_match_autograd(shape):
    torch.manual_seed(0)
    given = torch.randn(1, *shape), torch.randn(1, 1, *shape[1:]), torch.tensor(0.3)
    inputs, upstream = [x.double().requires_grad_() for x in given], torch.randn(1, *shape).double()
    ours, expected = SolveFilter.apply(*inputs), dense_solution(*inputs)
    torch.testing.assert_close(ours, expected)
    torch.testing.assert_close(
        torch.autograd.grad(ours, inputs, upstream), torch.autograd.grad(expected, inputs, upstream)
    )


def test_the_unrolled_crf_is_the_products_and_teaches_every_setting():
    torch.manual_seed(0)
    layer, image = CrfLayer(), two_objects().frame(0)[20:100, 30:110].copy()
    logits = torch.randn(1, 1, 80, 80, requires_grad=True)
    refined = layer(logits, image[None])
    settings = {name: value for name, value in layer.learned().items() if not name.endswith("cost")}
    expected = mean_field(
        CpuBackend(), image, logits[0].detach().numpy(), potts(2), CrfSettings(CRF_ITERATIONS, **settings)
    )
    np.testing.assert_allclose(refined[0].detach(), expected, atol=1e-3)
    refined.square().mean().backward()
    assert all(parameter.grad.abs().sum() > 0 for parameter in (logits, *layer.parameters()))


@pytest.fixture(scope="module")
def weights():
    """A random trunk, named like the published one, so that nothing is downloaded."""
    torch.manual_seed(0)
    layers = {("conv_stem", "bn1"): (32, 3, 3)}
    for name, shape in {"0.0": (32, 32, 3), "0.1": (32, 32, 1), "1.0": (32, 32, 3), "1.1": (64, 32, 1)}.items():
        layers[f"blocks.{name}.conv", f"blocks.{name}.bn1"] = shape
    for stage, block in np.ndindex(2, 6):
        inputs, outputs = STAGE_CHANNELS[stage + 2 + bool(block)], STAGE_CHANNELS[stage + 3]
        for part, shape in {"pw_exp": (16, inputs, 1), "dw_mid": (16, 1, 3), "pw_proj": (outputs, 16, 1)}.items():
            layers[tuple(f"blocks.{stage + 2}.{block}.{part}.{kind}" for kind in ("conv", "bn"))] = shape
    made = {}
    for (conv, norm), (outputs, inputs, side) in layers.items():
        made[f"{conv}.weight"] = torch.randn(outputs, inputs, side, side) / (side * inputs**0.5)
        made |= {f"{norm}.{name}": torch.rand(outputs) + 0.5 for name in ("weight", "running_var")}
        made |= {f"{norm}.{name}": torch.randn(outputs) / 9 for name in ("bias", "running_mean")}
    return made


@pytest.fixture
def train(tmp_path, weights, monkeypatch):
    play = two_objects()
    for index in range(0, 60, 10):
        cv2.imwrite(str(tmp_path / f"{index}.jpg"), play.frame(index))
        cv2.imwrite(str(tmp_path / f"{index}.png"), (play.mask(index) + 2 * play.mask(index, 1)).astype(np.uint8))
    monkeypatch.setattr(command, "load_weights", lambda path: weights)
    monkeypatch.setattr(torch, "set_flush_denormal", lambda on: None)  # it would change floats for later tests

    def run(network, folder):
        brief = "--steps=3", "--batch=8", "--threads=1"
        command.main([network, str(tmp_path), "--output", str(tmp_path / folder), *brief])
        return tmp_path / folder

    return run


def agree(path, inputs, expected):
    outputs = Session(path, providers=["CPUExecutionProvider"]).run(
        None, {name: x.numpy() for name, x in inputs.items()}
    )
    for output, wanted in zip(outputs, expected, strict=False):
        np.testing.assert_allclose(output, wanted, atol=2e-3, rtol=2e-3)


def test_the_exported_tracker_matches_pytorch(train, weights):
    folder, net = train("tracker", "run"), TrackerNet(weights).eval().requires_grad_(False)
    net.load_state_dict(torch.load(folder / "tracker_settled.pt")["net"])
    images, boxes = tracker_batch(Library([folder.parent], None), 4, np.random.default_rng(1))
    features, filter_features = net.backbone(loop.as_batch(images))
    template, aspect = sample_template(features, boxes), (boxes[:, 2:3] / boxes[:, 3:]).log()
    inputs = {"pixels": torch.nn.functional.pad(images, (0, 1)), "template": template, "aspect": aspect}
    session = Session(folder / "tracker.onnx", providers=["CPUExecutionProvider"])
    outputs = session.run(None, {name: x.contiguous().numpy() for name, x in inputs.items()})
    for output, wanted in zip(outputs, (features, filter_features, net.head(features, template, aspect)), strict=True):
        assert np.linalg.norm(output - wanted.numpy()) < 0.1 * wanted.norm()


def test_training_updates_the_filter_as_the_product_does():
    random, backend = np.random.default_rng(0), CpuBackend()
    features = random.normal(size=(1, 4, 14, 14)).astype(np.float32)
    sample = np.array([[50, 61, 40, 40, 0.6, CORRECTION_RIDGE, 0, 0]], np.float32)
    step, filters = FilterStep(backend, features, np.zeros(1, np.int32), sample), np.zeros((1, 4, 14 * 8), np.complex64)
    cells = STRIDE * torch.arange(14.0)
    label = (-0.5 * ((cells - 50) ** 2 + (cells[:, None] - 61) ** 2) / LABEL_SIGMA**2).exp()[None]
    trained = torch.zeros(features.shape)
    for _ in range(3):
        features[...] += random.normal(size=features.shape)
        step.respond(filters)
        response = respond(trained, seen := torch.tensor(features))
        np.testing.assert_allclose(step.response, response, atol=1e-4)
        step.learn(filters, filters)
        trained = corrected(trained, seen, label, response, 0.6)
    assert step.response.max() > 0.1


def test_drift_is_standard_noise_that_remembers_the_last_frame():
    drift = Drift(np.random.default_rng(0))
    draws = np.array([(drift.next_frame().normal(3, 2), drift.random()) for _ in range(4000)])
    np.testing.assert_allclose([draws.mean(0), draws.std(0)], [[3, 0.5], [2, 12**-0.5]], rtol=0.06)
    assert 0.5 < np.corrcoef(draws[1:, 0], draws[:-1, 0])[0, 1] < 0.7 and abs(np.corrcoef(draws.T)[0, 1]) < 0.1


def test_the_exported_masks_match_pytorch(train, weights):
    folder, net = train("masks", "run"), MaskNet(weights).eval().requires_grad_(False)
    saved = torch.load(folder / "masks_crf.pt")["net"]
    net.load_state_dict({name.removeprefix("net."): x for name, x in saved.items() if name.startswith("net.")})
    crops = 255 * torch.rand(1, 3, 160, 160)
    agree(folder / "mask_encoder.onnx", {"crops": crops}, skips := net.encoder(crops))
    seen = {"keys": skips[-2], "traits": skips[-1], "mask": torch.rand(1, 1, 40, 40)}
    agree(folder / "mask_memory.onnx", seen, memory := Memoriser()(*seen.values()))
    inputs = dict(zip(SKIP_NAMES, skips, strict=True), hints=torch.rand(1, 4, 40, 40))
    inputs |= {"cells": memory[0], "classifier": net.classifier(memory[1])}
    agree(folder / "mask_decoder.onnx", inputs, net.decoder(*inputs.values()))


def test_an_interrupted_run_ends_like_a_whole_one(train, monkeypatch):
    whole = torch.load(train("tracker", "whole") / "tracker.pt")["net"]
    batches = [command.tracker_batch] * 2
    with monkeypatch.context() as patch, pytest.raises(IndexError):
        patch.setattr(loop, "_CHECKPOINT_EVERY", 1)
        patch.setattr(command, "tracker_batch", lambda *arguments: batches.pop()(*arguments))
        train("tracker", "resumed")
    torch.testing.assert_close(torch.load(train("tracker", "resumed") / "tracker.pt")["net"], whole)
