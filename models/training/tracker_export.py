"""Writes the tracking networks as one ONNX graph, whose convolutions run in 8-bit integers."""

import copy
import io
import tempfile
from collections.abc import Iterable
from contextlib import redirect_stdout
from pathlib import Path

import numpy as np
import onnx
import torch
from onnxruntime import quantization
from torch import Tensor, nn
from torch.nn import functional

from trackapp.tracking.layout import PIXEL_CHANNELS

from .export import traced
from .loop import as_batch
from .tracker_loss import sample_template
from .tracker_net import TrackerNet
from .trunk import FoldedConv

_GREY = 114  # the level that stands for zero, with which the first convolution pads
_KEPT = 99.99  # the percentile of a layer's values that its 8 bits span


class Fused(nn.Module):
    """Pixels (N, H, W, 4) less `_GREY`, templates and aspects in; both kinds of features, and the answer, out.

    ONNX Runtime's quick integer convolution takes channels in fours, so the pixels have a blank one.
    """

    def __init__(self, net: TrackerNet) -> None:
        super().__init__()
        self.backbone, self.head = copy.deepcopy(net.backbone), net.head
        trunk = self.backbone.trunk
        stem = next(layer for layer in trunk.modules() if isinstance(layer, FoldedConv))
        stem.bias.data += (stem.weight * stem.gain * (_GREY - trunk.mean)).sum((1, 2, 3))
        stem.weight.data = functional.pad(stem.weight, (0, 0, 0, 0, 0, PIXEL_CHANNELS - 3))

    def forward(self, pixels: Tensor, template: Tensor, aspect: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        features, filter_features = self.backbone.merge(self.backbone.trunk.run(as_batch(pixels)))
        return features, filter_features, self.head(features, template, aspect)


class _Examples(quantization.CalibrationDataReader):
    def __init__(self, examples: Iterable[dict[str, Tensor]]) -> None:
        self._feeds = ({name: x.contiguous().numpy() for name, x in example.items()} for example in examples)

    def get_next(self) -> dict[str, np.ndarray] | None:
        return next(self._feeds, None)


def _inputs(net: TrackerNet, images: Tensor, boxes: Tensor) -> dict[str, Tensor]:
    return {
        "pixels": functional.pad(images.float() - _GREY, (0, PIXEL_CHANNELS - 3)),
        "template": sample_template(net.backbone(as_batch(images))[0], boxes).roll(1, 0),
        "aspect": (boxes[:, 2:3] / boxes[:, 3:]).log().roll(1, 0),
    }


def _quantised(model: onnx.ModelProto, examples: list[dict[str, Tensor]]) -> onnx.ModelProto:
    """The head's last layer stays in floats, since boxes need more than 8 bits."""
    in_floats = [node.name for node in model.graph.node if "answer" in node.output]
    as_bytes = [{"scale": np.array(1, np.float32), "zero_point": np.array(_GREY, np.uint8)}]
    (turned,) = next(node for node in model.graph.node if "pixels" in node.input).output
    with tempfile.TemporaryDirectory() as folder, redirect_stdout(io.StringIO()):
        given, result = Path(folder, "given.onnx"), Path(folder, "result.onnx")
        quantization.quant_pre_process(model, given, skip_symbolic_shape=True)
        quantization.quantize_static(
            given,
            result,
            _Examples(examples),
            op_types_to_quantize=["Conv", "Add", "Relu", "Resize"],
            per_channel=True,
            reduce_range=True,  # seven bits, since processors without VNNI add pairs of products in 16
            activation_type=quantization.QuantType.QUInt8,
            nodes_to_exclude=in_floats,
            calibrate_method=quantization.CalibrationMethod.Percentile,
            extra_options={"CalibPercentile": _KEPT, "TensorQuantOverrides": {turned: as_bytes}},
        )
        model = onnx.load(result)
    # The pixels come as bytes, so they need no rounding.
    rounding = next(node for node in model.graph.node if turned in node.input)
    next(node for node in model.graph.node if turned in node.output).output[0] = rounding.output[0]
    model.graph.node.remove(rounding)
    model.graph.input[0].type.tensor_type.elem_type = onnx.TensorProto.UINT8
    model.graph.ClearField("value_info")
    return model


@torch.no_grad()
def export_tracker(net: TrackerNet, batches: Iterable[tuple[Tensor, Tensor]], path: Path) -> None:
    """The batches, of images and boxes, show what range of values each layer has."""
    examples = [_inputs(net.eval(), *batch) for batch in batches]
    outputs, free = ["features", "filter_features", "answer"], {name: [0] for name in examples[0]}
    model = _quantised(traced(Fused(net), examples[0], outputs, free), examples)
    learned = {"ridge": net.log_ridge.exp().item(), "window": net.log_window.exp().item()}
    onnx.helper.set_model_props(model, {name: repr(value) for name, value in learned.items()})
    onnx.save(model, path)
