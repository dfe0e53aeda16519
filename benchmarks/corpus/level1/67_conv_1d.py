import torch
import torch.nn.functional as F
from torch import nn

SIZES = {"batch_size": 1, "length": 4096}
CALLS = [([4, 8, 3], [(2, 4, 32)]), ([4, 6, 3, 2, 1, 1, 2, True], [(2, 4, 19)]), ([3, 2, 4, 1, 2, 3], [(1, 3, 23)])]


class RightTapByTap(nn.Module):
    """One matrix product for each tap and group."""

    def __init__(self, in_channels, out_channels, kernel_size, stride=1, padding=0, dilation=1, groups=1, bias=False):
        super().__init__()
        self.conv1d = nn.Conv1d(in_channels, out_channels, kernel_size, stride, padding, dilation, groups, bias)

    def offset(self, tap):
        return tap * self.conv1d.dilation[0]

    def first_channel(self, group):
        return group * self.conv1d.weight.shape[1]

    def forward(self, x):
        conv = self.conv1d
        (taps,), (stride,), (dilation,) = conv.kernel_size, conv.stride, conv.dilation
        x = F.pad(x, conv.padding * 2)
        starts = torch.arange(0, x.shape[2] - dilation * (taps - 1), stride)
        groups = []
        for group, weight in enumerate(conv.weight.chunk(conv.groups)):
            channels = x.narrow(1, self.first_channel(group), weight.shape[1])
            groups.append(sum(weight[:, :, tap] @ channels[:, :, starts + self.offset(tap)] for tap in range(taps)))
        out = torch.cat(groups, 1)
        return out if conv.bias is None else out + conv.bias[:, None]


class WrongNoDilation(RightTapByTap):
    """Uses the dilation for the output's length, but not for the taps."""

    def offset(self, tap):
        return tap


class WrongGroupOffset(RightTapByTap):
    """Every group reads the first group's channels."""

    def first_channel(self, group):
        return 0
