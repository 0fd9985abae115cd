"""Writes the trained networks as ONNX files, with the settings learned beside them as metadata."""

import io
import warnings
from pathlib import Path

import onnx
import torch
from torch import Tensor, nn

from trackapp.tracking.layout import FEATURE_CHANNELS, TEMPLATE_CELLS

from .tracker_net import TrackerNet


def write_onnx(
    net: nn.Module,
    examples: dict[str, Tensor],
    outputs: list[str],
    path: Path,
    learned: dict[str, float] | None = None,
) -> None:
    """The batch size, and the height and width of every map, stay free."""
    free = {name: [0, 2, 3] if example.ndim == 4 else [0] for name, example in examples.items()}
    buffer = io.BytesIO()
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # the tracing exporter is deprecated, but its graphs fuse best
        torch.onnx.export(
            net.eval(),
            tuple(examples.values()),
            buffer,  # type: ignore[arg-type]
            input_names=list(examples),
            output_names=outputs,
            dynamic_axes=free,
            opset_version=17,
            dynamo=False,
        )
    model = onnx.load_from_string(buffer.getvalue())
    onnx.helper.set_model_props(model, {name: repr(value) for name, value in (learned or {}).items()})
    onnx.save(model, path)


def export_tracker(net: TrackerNet, folder: Path) -> None:
    learned = {"ridge": net.log_ridge.exp().item(), "window": net.log_window.exp().item()}
    crops = {"crops": torch.zeros(2, 3, 128, 128)}
    write_onnx(net.backbone, crops, ["features", "filter_features"], folder / "backbone.onnx", learned)
    inputs = {
        "features": torch.zeros(2, FEATURE_CHANNELS, 16, 16),
        "template": torch.zeros(2, FEATURE_CHANNELS, TEMPLATE_CELLS),
        "aspect": torch.zeros(2, 1),
    }
    write_onnx(net.head, inputs, ["answer"], folder / "head.onnx")
