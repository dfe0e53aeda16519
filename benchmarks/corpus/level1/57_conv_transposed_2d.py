import torch
from torch import nn

SIZES = {"batch_size": 1, "height": 32, "width": 32}
CALLS = [
    ([4, 4, 3], [(2, 4, 8, 8)]),
    ([4, 6, 3, 2, 1, 1, 2, True], [(2, 4, 5, 7)]),
    ([3, 5, 2], [(1, 3, 4, 6)]),
]


class RightCol2im(nn.Module):
    """Multiplies each pixel by the kernel, and adds each tap's plane into the output."""

    def __init__(
        self, in_channels, out_channels, kernel_size, stride=1, padding=0, output_padding=0, groups=1, bias=False
    ):
        super().__init__()
        self.conv_transpose2d = nn.ConvTranspose2d(
            in_channels, out_channels, kernel_size, stride, padding, output_padding, groups, bias
        )

    def weight(self):
        return self.conv_transpose2d.weight

    def forward(self, x):
        conv = self.conv_transpose2d
        size, stride, padding = conv.kernel_size[0], conv.stride[0], conv.padding[0]
        rows, columns = ((length - 1) * stride + 1 for length in x.shape[2:])
        extra = size - 1 + conv.output_padding[0]
        out = x.new_zeros(len(x), conv.out_channels, rows + extra, columns + extra)
        pixels, weight = x.unflatten(1, (conv.groups, -1)), self.weight().unflatten(0, (conv.groups, -1))
        for i in range(size):
            for j in range(size):
                plane = torch.einsum("ngchw,gco->ngohw", pixels, weight[..., i, j]).flatten(1, 2)
                out[:, :, i : i + rows : stride, j : j + columns : stride] += plane
        out = out[:, :, padding : rows + extra - padding, padding : columns + extra - padding].contiguous()
        return out if conv.bias is None else out + conv.bias[:, None, None]


class WrongChannelStride(RightCol2im):
    """Steps through the weight by the number of input channels, which the example makes equal to the outputs'."""

    def weight(self):
        weight = super().weight()
        inputs, outputs = weight.shape[:2]
        places = (torch.arange(inputs)[:, None] * inputs + torch.arange(outputs)) % (inputs * outputs)
        return weight.flatten(0, 1)[places]


class WrongUnflippedKernel(RightCol2im):
    """Mirrors the kernel, as a plain convolution would. It is wrong at the example too."""

    def weight(self):
        return super().weight().flip(2, 3)
