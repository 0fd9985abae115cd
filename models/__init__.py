"""The trained networks, as ONNX files. MODEL_CARD.md describes them."""
