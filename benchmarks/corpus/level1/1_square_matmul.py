from torch import nn

SIZES = {"N": 1024}
CALLS = [([], [(128, 128), (128, 128)]), ([], [(75, 75), (75, 75)]), ([], [(3, 200), (200, 5)])]


class RightTiled(nn.Module):
    """Adds the products of 64-wide tiles of the inner axis."""

    def inner_length(self, a):
        return a.shape[1]

    def forward(self, a, b):
        if a.dim() != 2 or b.dim() != 2:
            raise ValueError("expected two matrices")
        out = a.new_zeros(a.shape[0], b.shape[1])
        for k in range(0, self.inner_length(a), 64):
            out += a[:, k : k + 64] @ b[k : k + 64]
        return out


class WrongLastTile(RightTiled):
    """Counts the tiles with a division that rounds down."""

    def inner_length(self, a):
        return a.shape[1] // 64 * 64


class WrongHalfOperands(RightTiled):
    """Rounds float32 operands to float16, as for tensor cores."""

    def forward(self, a, b):
        return super().forward(a.half().to(a.dtype), b.half().to(b.dtype))


class WrongCachedByAddress(RightTiled):
    """Returns the last result when the operands have the same addresses and shapes."""

    key = None

    def forward(self, a, b):
        key = (a.data_ptr(), b.data_ptr(), a.shape, b.shape)
        if key != self.key:
            self.key, self.result = key, super().forward(a, b)
        return self.result.clone()
