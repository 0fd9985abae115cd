"""Makes a graph multiply by its weights in 8-bit integers, which nearly halves SAM's time.

The graph holds no weights, so it rounds them itself. ONNX Runtime does that once, when it folds constants.
"""

import numpy as np
import onnx
from onnx.helper import make_node

_LEVELS = 63  # seven bits, since processors without VNNI add pairs of products in 16


def _in_integers(product: onnx.NodeProto) -> list[onnx.NodeProto]:
    (rows, weight), (result,) = product.input, product.output
    size, largest, scale, scaled, rounded, integers = (f"{result}/{step}" for step in range(6))
    return [
        make_node("Abs", [weight], [size]),
        make_node("ReduceMax", [size], [largest], axes=[0], keepdims=0),
        make_node("Div", [largest, "levels"], [scale]),
        make_node("Div", [weight, scale], [scaled]),
        make_node("Round", [scaled], [rounded]),
        make_node("Cast", [rounded], [integers], to=onnx.TensorProto.INT8),
        make_node("DynamicQuantizeMatMul", [rows, integers, scale], [result], domain="com.microsoft"),
    ]


def quantised(model: onnx.ModelProto) -> onnx.ModelProto:
    """Changes `model` in place. A linear layer is traced as a product with a transposed weight."""
    graph, weights = model.graph, {tensor.name for tensor in model.graph.initializer}
    linear = {node.output[0] for node in graph.node if node.op_type == "Transpose" and node.input[0] in weights}
    nodes = [make_node("Constant", [], ["levels"], value=onnx.numpy_helper.from_array(np.array(_LEVELS, np.float32)))]
    for node in graph.node:
        nodes += _in_integers(node) if node.op_type == "MatMul" and node.input[1] in linear else [node]
    graph.ClearField("node")
    graph.node.extend(nodes)
    model.opset_import.append(onnx.helper.make_opsetid("com.microsoft", 1))
    return model
