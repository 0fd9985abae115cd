"""Small layers that both networks use."""

from torch import Tensor, nn
from torch.nn import functional


def pointwise(inputs: int, outputs: int) -> nn.Sequential:
    return nn.Sequential(nn.Conv2d(inputs, outputs, 1, bias=False), nn.BatchNorm2d(outputs))


def separable(inputs: int, outputs: int, dilation: int = 1, stride: int = 1) -> nn.Sequential:
    depthwise = nn.Conv2d(inputs, inputs, 3, stride, dilation, dilation, groups=inputs, bias=False)
    return nn.Sequential(depthwise, *pointwise(inputs, outputs))


class AtrousBlock(nn.Module):
    """A residual separable convolution."""

    def __init__(self, channels: int, dilation: int = 1) -> None:
        super().__init__()
        self.layers = separable(channels, channels, dilation)

    def forward(self, x: Tensor) -> Tensor:
        return (self.layers(x) + x).relu_()


class ResidualBlock(nn.Module):
    """A residual 3 x 3 convolution across all channels, which starts as the identity."""

    def __init__(self, channels: int, dilation: int = 1) -> None:
        super().__init__()
        self.conv = nn.Conv2d(channels, channels, 3, 1, dilation, dilation, bias=False)
        self.norm = nn.BatchNorm2d(channels)
        nn.init.zeros_(self.norm.weight)

    def forward(self, x: Tensor) -> Tensor:
        return (self.norm(self.conv(x)) + x).relu_()


def doubled(x: Tensor) -> Tensor:
    return functional.interpolate(x, scale_factor=2.0)


def unit(x: Tensor, dim: int = 1) -> Tensor:
    """Vectors along `dim` scaled to length 1."""
    return x * ((x * x).sum(dim, keepdim=True) + 1e-6).rsqrt()
