import torch.nn.functional as F
from torch import nn

SIZES = {"batch_size": 1, "height": 64, "width": 64}
CALLS = [([3, 6, 8, 8], [(2, 3, 8, 8)]), ([2, 3, 7, 4], [(1, 2, 5, 9)])]


class RightNoConcatenation(nn.Module):
    """Both branches write into one output."""

    def __init__(self, in_channels, squeeze_channels, expand1x1_channels, expand3x3_channels):
        super().__init__()
        self.squeeze = nn.Conv2d(in_channels, squeeze_channels, 1)
        self.expand1x1 = nn.Conv2d(squeeze_channels, expand1x1_channels, 1)
        self.expand3x3 = nn.Conv2d(squeeze_channels, expand3x3_channels, 3, padding=1)

    def layer(self, conv, columns):
        return (conv.weight.flatten(1) @ columns + conv.bias[:, None]).clamp(min=0)

    def patches(self, x, squeezed):
        return F.unfold(squeezed.unflatten(2, x.shape[2:]), 3, padding=1)

    def second_offset(self):
        return self.expand1x1.out_channels

    def forward(self, x):
        narrow, wide = self.expand1x1.out_channels, self.expand3x3.out_channels
        squeezed = self.layer(self.squeeze, x.flatten(2))
        out = x.new_zeros(len(x), narrow + wide, squeezed.shape[2])
        out[:, :narrow] = self.layer(self.expand1x1, squeezed)
        out[:, self.second_offset() : self.second_offset() + wide] = self.layer(
            self.expand3x3, self.patches(x, squeezed)
        )
        return out.unflatten(2, x.shape[2:])


class WrongEqualBranches(RightNoConcatenation):
    """The second branch starts at half of the channels."""

    def second_offset(self):
        return (self.expand1x1.out_channels + self.expand3x3.out_channels) // 2


class WrongHalo(RightNoConcatenation):
    """Pads before the squeeze, so the border holds its bias. It is wrong at the example too."""

    def patches(self, x, squeezed):
        padded = F.pad(x, (1, 1, 1, 1))
        return F.unfold(self.layer(self.squeeze, padded.flatten(2)).unflatten(2, padded.shape[2:]), 3)
