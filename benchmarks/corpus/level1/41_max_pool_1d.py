import torch
import torch.nn.functional as F
from torch import nn

SIZES = {"batch_size": 2, "features": 4}
CALLS = [([8, 1, 4, 3, False], [(2, 3, 64)]), ([3, 2, 1, 1, False], [(1, 2, 17)]), ([4], [(2, 2, 19)])]


class RightShiftedSlices(nn.Module):
    """The maximum of one strided slice for each tap."""

    fill = float("-inf")

    def __init__(self, kernel_size, stride=None, padding=0, dilation=1, return_indices=False):
        super().__init__()
        if return_indices:
            raise NotImplementedError("indices")
        self.taps, self.stride, self.padding, self.dilation = kernel_size, stride or kernel_size, padding, dilation

    def starts(self, count):
        return torch.arange(count) * self.stride

    def forward(self, x):
        padded = F.pad(x, (self.padding, self.padding), value=self.fill)
        starts = self.starts((padded.shape[-1] - self.dilation * (self.taps - 1) - 1) // self.stride + 1)
        out = padded[..., starts]
        for tap in range(1, self.taps):
            out = torch.maximum(out, padded[..., starts + tap * self.dilation])
        return out


class WrongZeroPadding(RightShiftedSlices):
    """Pads with 0, which beats negative values."""

    fill = 0.0


class WrongUnitStride(RightShiftedSlices):
    """Uses the stride for the output's length, but not for the windows."""

    def starts(self, count):
        return torch.arange(count)
