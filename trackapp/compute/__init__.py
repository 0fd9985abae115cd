"""Where the arithmetic runs: the back-end protocol, the CPU back end, ONNX sessions and shared kernels."""
