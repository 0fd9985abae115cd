"""Writes the trained networks as ONNX files, with the settings learned beside them as metadata."""

import io
import warnings
from pathlib import Path

import onnx
import torch
from torch import Tensor, nn

from trackapp.masks.hints import CROP_SIZE, HINT_CHANNELS, HINT_STRIDE, TRAIT_CHANNELS

from .mask_memory import Memoriser
from .mask_net import SKIP_NAMES, MaskNet


def traced(
    net: nn.Module,
    examples: dict[str, Tensor],
    outputs: list[str],
    free: dict[str, list[int]] | None = None,
    fold: bool = True,
) -> onnx.ModelProto:
    """`free` lists the axes of each input whose lengths may vary. `fold` computes constants in advance."""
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
            do_constant_folding=fold,
            opset_version=17,
            dynamo=False,
        )
    return onnx.load_from_string(buffer.getvalue())


def write_onnx(
    net: nn.Module,
    examples: dict[str, Tensor],
    outputs: list[str],
    path: Path,
    learned: dict[str, float] | None = None,
    free: dict[str, list[int]] | None = None,
) -> None:
    model = traced(net, examples, outputs, free)
    onnx.helper.set_model_props(model, {name: repr(value) for name, value in (learned or {}).items()})
    onnx.save(model, path)


def export_masks(net: MaskNet, learned: dict[str, float], folder: Path, size: int = CROP_SIZE) -> None:
    crops, side = torch.zeros(1, 3, size, size), size // HINT_STRIDE
    write_onnx(net.encoder, {"crops": crops}, SKIP_NAMES, folder / "mask_encoder.onnx")
    features = dict(zip(SKIP_NAMES, net.encoder(crops), strict=True))
    seen = {"keys": features["keys"], "traits": features["traits"], "mask": torch.zeros(1, 1, side, side)}
    ridge = {"ridge": net.classifier.log_ridge.exp().item()}
    write_onnx(Memoriser(), seen, ["cells", "equations"], folder / "mask_memory.onnx", ridge)
    inputs = features | {
        "hints": torch.zeros(1, HINT_CHANNELS, side, side),
        "cells": Memoriser()(*seen.values())[0],
        "classifier": torch.zeros(1, TRAIT_CHANNELS),
    }
    write_onnx(net.decoder, inputs, ["logits", "quality"], folder / "mask_decoder.onnx", learned, {"cells": [1]})
