import torch.nn.functional as F
from torch import nn

SIZES = {"batch_size": 1, "height": 16, "width": 32}
CALLS = [
    ([4, 4, 3, 7, 1, 1, 0, 0, 1, 1, 4], [(2, 4, 8, 16)]),
    ([3, 3, 2, 3, 2, 1, 1, 2, 1, 2, 3, True], [(1, 3, 9, 11)]),
]


class RightShiftAndAdd(nn.Module):
    """Scales one shifted view of the image for each tap."""

    def __init__(
        self,
        in_channels,
        out_channels,
        kernel_size_h,
        kernel_size_w,
        stride_h=1,
        stride_w=1,
        padding_h=0,
        padding_w=0,
        dilation_h=1,
        dilation_w=1,
        groups=1,
        bias=False,
    ):
        super().__init__()
        self.conv2d = nn.Conv2d(in_channels, in_channels, (kernel_size_h, kernel_size_w), groups=in_channels, bias=bias)
        self.stride, self.dilation = (stride_h, stride_w), (dilation_h, dilation_w)
        self.padding = (padding_w, padding_w, padding_h, padding_h)

    def forward(self, x):
        weight, bias = self.conv2d.weight[:, 0], self.conv2d.bias
        x = F.pad(x, self.padding)
        (down, across), (height, width) = self.dilation, weight.shape[1:]
        rows, columns = x.shape[2] - down * (height - 1), x.shape[3] - across * (width - 1)
        out = 0 if bias is None else bias[:, None, None]
        for j in range(width):
            for i in range(height):
                view = x[:, :, i * down : i * down + rows, j * across : j * across + columns]
                out = out + view[:, :, :: self.stride[0], :: self.stride[1]] * weight[:, i, j, None, None]
        return out


class WrongSwappedPadding(RightShiftAndAdd):
    """Gives F.pad the height's padding first."""

    def __init__(self, *arguments, **keywords):
        super().__init__(*arguments, **keywords)
        self.padding = self.padding[::-1]


class WrongOneDilation(RightShiftAndAdd):
    """Uses the height's dilation for both axes."""

    def __init__(self, *arguments, **keywords):
        super().__init__(*arguments, **keywords)
        self.dilation = (self.dilation[0], self.dilation[0])
