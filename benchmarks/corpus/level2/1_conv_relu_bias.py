import torch
from torch import nn

SIZES = {"batch_size": 1, "height": 32, "width": 32}
CALLS = [([4, 8, 3, (8, 1, 1)], [(2, 4, 8, 8)]), ([3, 5, 4, (5, 1, 1)], [(1, 3, 7, 10)])]


class RightChannelsLast(nn.Module):
    """An implicit matrix product for each tap, on channels-last pixels."""

    def __init__(self, in_channels, out_channels, kernel_size, bias_shape):
        super().__init__()
        self.conv = nn.Conv2d(in_channels, out_channels, kernel_size)
        self.bias = nn.Parameter(torch.randn(bias_shape))

    def taps(self):
        return range(self.conv.kernel_size[0])

    def forward(self, x):
        pixels = x.permute(0, 2, 3, 1)
        rows, columns = (length - self.conv.kernel_size[0] + 1 for length in x.shape[2:])
        out = self.conv.bias
        for i in self.taps():
            for j in self.taps():
                out = out + pixels[:, i : i + rows, j : j + columns] @ self.conv.weight[:, :, i, j].T
        return (out.clamp(min=0).permute(0, 3, 1, 2) + self.bias).contiguous()


class WrongUnrolledTaps(RightChannelsLast):
    """The loops are unrolled for a 3 x 3 kernel."""

    def taps(self):
        return range(3)


class WrongSwappedSides(RightChannelsLast):
    """Hands the kernel the width as the height, and the height as the width."""

    def forward(self, x):
        out = super().forward(x.reshape(*x.shape[:2], x.shape[3], x.shape[2]))
        return out.view(*out.shape[:2], out.shape[3], out.shape[2])
