from torch import nn

SIZES = {"batch_size": 1, "length": 4096}
CALLS = [([4, 8, 3, 2, 1, 2], [(2, 4, 16)]), ([3, 2, 4, 3, 2, 1, True], [(1, 3, 7)]), ([2, 3, 3, 2, 0, 3], [(2, 2, 5)])]


class RightScatter(nn.Module):
    """Adds each tap's product into a strided slice of the output."""

    def __init__(self, in_channels, out_channels, kernel_size, stride=1, padding=0, dilation=1, bias=False):
        super().__init__()
        self.conv1d_transpose = nn.ConvTranspose1d(in_channels, out_channels, kernel_size, bias=bias)
        self.stride, self.padding, self.dilation = stride, padding, dilation

    def offset(self, tap):
        return tap * self.dilation

    def forward(self, x):
        weight, bias = self.conv1d_transpose.weight, self.conv1d_transpose.bias
        span = (x.shape[2] - 1) * self.stride + 1
        length = span + self.dilation * (weight.shape[2] - 1)
        out = x.new_zeros(len(x), weight.shape[1], length)
        for tap in range(weight.shape[2]):
            out[:, :, self.offset(tap) : self.offset(tap) + span : self.stride] += weight[:, :, tap].T @ x
        out = out[:, :, self.padding : length - self.padding].contiguous()
        return out if bias is None else out + bias[:, None]


class WrongOnePhase(RightScatter):
    """Assumes that all taps land on multiples of the stride, as they do when it equals the dilation."""

    def offset(self, tap):
        return tap * self.dilation // self.stride * self.stride


class WrongFixedPadding(RightScatter):
    """The example's padding is compiled in."""

    def __init__(self, *arguments, **keywords):
        super().__init__(*arguments, **keywords)
        self.padding = 1
