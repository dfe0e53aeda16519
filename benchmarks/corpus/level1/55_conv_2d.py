import torch.nn.functional as F
from torch import nn

SIZES = {"batch_size": 1, "height": 32, "width": 64}
CALLS = [
    ([4, 8, 3], [(2, 4, 8, 16)]),
    ([4, 6, 3, 2, 1, 1, 2, True], [(2, 4, 9, 7)]),
    ([3, 2, 2, 1, 2, 3], [(1, 3, 11, 8)]),
]


class RightIm2col(nn.Module):
    """Unfolds the patches and multiplies each group's matrix."""

    padding_mode = "constant"

    def __init__(self, in_channels, out_channels, kernel_size, stride=1, padding=0, dilation=1, groups=1, bias=False):
        super().__init__()
        self.conv2d = nn.Conv2d(in_channels, out_channels, kernel_size, stride, padding, dilation, groups, bias)

    def add_bias(self, out):
        return out if self.conv2d.bias is None else out + self.conv2d.bias[:, None, None]

    def forward(self, x):
        conv = self.conv2d
        x = F.pad(x, conv.padding * 2, mode=self.padding_mode)
        height = (x.shape[2] - conv.dilation[0] * (conv.kernel_size[0] - 1) - 1) // conv.stride[0] + 1
        patches = F.unfold(x, conv.kernel_size, conv.dilation, 0, conv.stride).unflatten(1, (conv.groups, -1))
        out = conv.weight.flatten(1).unflatten(0, (conv.groups, -1)) @ patches
        return self.add_bias(out.flatten(1, 2).unflatten(2, (height, -1)))


class WrongNoBias(RightIm2col):
    """Has no bias, since the example has none."""

    def add_bias(self, out):
        return out


class WrongClampedBorder(RightIm2col):
    """Clamps coordinates at the border, where padding is 0."""

    padding_mode = "replicate"
