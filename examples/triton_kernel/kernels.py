"""A row softmax in Triton. Without a GPU, set TRITON_INTERPRET=1."""

import triton
import triton.language as tl

import opcheck

FRAMEWORK = "torch"


@triton.jit
def softmax_rows(x, out, n, BLOCK: tl.constexpr):
    columns = tl.arange(0, BLOCK)
    places = tl.program_id(0) * n + columns
    row = tl.load(x + places, mask=columns < n, other=-float("inf")).to(tl.float32)
    weights = tl.exp(row - tl.max(row, axis=0))
    tl.store(out + places, weights / tl.sum(weights, axis=0), mask=columns < n)


@opcheck.kernel(dtypes=["float16", "float32"], contiguous=True, ranks=2, min_length=1, max_length={0: 40, 1: 4096})
def softmax(x, out):
    softmax_rows[(x.shape[0],)](x, out, x.shape[1], BLOCK=triton.next_power_of_2(x.shape[1]))
