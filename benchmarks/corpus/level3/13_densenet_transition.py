import torch
from torch import nn

SIZES = {"batch_size": 2, "height": 32, "width": 32}
CALLS = [([4, 8], [(4, 4, 8, 8)]), ([3, 2], [(2, 3, 7, 5)])]


class RightPoolFirst(nn.Module):
    """Pools before the 1 x 1 convolution, since both are linear."""

    def __init__(self, num_input_features, num_output_features):
        super().__init__()
        self.norm = nn.BatchNorm2d(num_input_features)
        self.conv = nn.Conv2d(num_input_features, num_output_features, 1, bias=False)

    def even(self, x):
        return x[:, :, : x.shape[2] // 2 * 2, : x.shape[3] // 2 * 2]

    def forward(self, x):
        x = self.even(self.norm(x).clamp(min=0))
        pooled = 0.25 * (x[:, :, ::2, ::2] + x[:, :, ::2, 1::2] + x[:, :, 1::2, ::2] + x[:, :, 1::2, 1::2])
        return torch.einsum("nchw,oc->nohw", pooled, self.conv.weight[:, :, 0, 0]).contiguous()


class WrongEvenWidth(RightPoolFirst):
    """Takes the input's row stride for twice the output's width."""

    def even(self, x):
        rows, columns = x.shape[2] // 2 * 2, x.shape[3] // 2 * 2
        return x.flatten(2)[:, :, : rows * columns].unflatten(2, (rows, columns))
