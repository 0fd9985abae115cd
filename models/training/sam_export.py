"""Writes SAM's graphs without their weights: `python -m models.training.sam_export`.

Each weight is left as a reference to its bytes in the published safetensors file.
"""

import json
from pathlib import Path

import onnx
import torch
from torch import Tensor

from trackapp.masks.sam.layout import CROP_SIZE
from trackapp.masks.sam.weights import FILE, download_weights, read_weights

from .export import traced
from .sam_graphs import CELLS, Decoder, Encoder, MemoryAttention, MemoryEncoder, Stage, load_sam
from .sam_int8 import quantised


def _places(weights: bytes) -> dict[str, range]:
    """Where each tensor lies in a safetensors file."""
    start = 8 + int.from_bytes(weights[:8], "little")
    header = json.loads(weights[8:start])
    header.pop("__metadata__", None)
    return {name: range(*(start + offset for offset in entry["data_offsets"])) for name, entry in header.items()}


def _without_weights(model: onnx.ModelProto, weights: bytes) -> onnx.ModelProto:
    places = _places(weights)
    for tensor in model.graph.initializer:
        place = places[tensor.name.removeprefix("sam.")]
        if tensor.raw_data != weights[place.start : place.stop]:
            raise ValueError(f"{tensor.name} differs from the published tensor")
        onnx.external_data_helper.set_external_data(tensor, FILE, place.start, len(place))
        tensor.ClearField("raw_data")
    return model


def _compacted(model: onnx.ModelProto) -> onnx.ModelProto:
    """The tracer writes a table of positions again at each use."""
    first_use: dict[bytes, str] = {}
    for node in model.graph.node:
        node.ClearField("name")
        if node.op_type == "Constant" and node.ByteSize() > 1000:
            first = first_use.setdefault(node.attribute[0].SerializeToString(), node.output[0])
            if first != node.output[0]:
                node.CopyFrom(onnx.helper.make_node("Identity", [first], list(node.output)))
    return model


def export_sam(path: Path, folder: Path) -> None:
    sam, weights = load_sam(path), read_weights(path)

    def write(name: str, stage: Stage, inputs: dict[str, Tensor], outputs: list[str], free: list[str]) -> None:
        # Folding would put copies of the weights into the graph. ONNX Runtime folds when it loads.
        model = traced(stage, inputs, outputs, {key: [0] for key in free}, fold=False)
        model = _compacted(_without_weights(model, weights))
        if name != "decoder":  # which is quick, and draws the edges
            model = quantised(model)
        (folder / f"sam_{name}.onnx").write_bytes(model.SerializeToString())

    crop, mask = torch.zeros(1, 3, CROP_SIZE, CROP_SIZE), torch.zeros(1, 1, CROP_SIZE, CROP_SIZE)
    features = dict(zip(("fine", "middle", "coarse"), Encoder(sam)(crop), strict=True))
    coarse = {"coarse": features["coarse"]}
    past = {
        "memories": torch.zeros(2, CELLS**2, 64),
        "ages": torch.arange(2),
        "pointers": torch.zeros(3, 256),
        "pointer_ages": torch.zeros(3),
    }
    clicks = {"points": torch.zeros(2, 2), "labels": torch.zeros(2, dtype=torch.int64)}
    prompt = clicks | {"mask": mask, "has_mask": torch.tensor(True), "lacks_memory": torch.tensor(True)}
    write("encoder", Encoder(sam), {"crop": crop}, list(features), [])
    write("attention", MemoryAttention(sam), coarse | past, ["conditioned"], list(past))
    write("decoder", Decoder(sam), features | prompt, ["logits", "overlaps", "pointers", "presence"], list(clicks))
    write("memory", MemoryEncoder(sam), coarse | {"mask": mask}, ["memory"], [])


if __name__ == "__main__":
    with torch.no_grad():
        export_sam(download_weights(), Path(__file__).parents[1])
