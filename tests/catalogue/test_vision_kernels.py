"""Torch kernels for convolution, pooling and resampling: each passes, and fails with a fault that people make."""

import re

import pytest
from conftest import ROOT, TIMEOUT, check_backend

from opcheck.backends.choice import BackendChoice
from opcheck.engine.kernel import Kernel
from opcheck.engine.unit import Settings, Unit, run_unit
from opcheck.spec.catalogue import Catalogue

HEAD = "import numpy as np\nimport torch\nimport torch.nn.functional as F\nFRAMEWORK = 'torch'\n"
LINEAR = """
def linear_interp(x, size):
    places = ((torch.arange(size[0], dtype=torch.float32) + 0.5) * (x.shape[2] / size[0]) - 0.5).clamp(min=0)
    left = places.long()
    share, right = places - left, (left + 1).clamp(max=x.shape[2] - 1)
    return (x[..., left].float() * (1 - share) + x[..., right].float() * share).to(x.dtype)
"""
ROI_ALIGN = """
def roi_align(x, boxes, batch_indices, pooled_height, pooled_width, aligned):
    out = x.new_zeros((len(boxes), x.shape[1], pooled_height, pooled_width), dtype=torch.float32)
    for n, (x1, y1, x2, y2) in enumerate(boxes.detach().float() - 0.5 * aligned):
        image = x[batch_indices[n]].float()
        for axis, start, stop, bins in (1, y1, y2, pooled_height), (2, x1, x2, pooled_width):
            extent, length = stop - start if aligned else (stop - start).clamp(min=1), x.shape[axis + 1]
            count = max(int((extent / bins).ceil()), 0)
            places = start + (torch.arange(bins * count) + 0.5) * (extent / bins / max(count, 1))
            inside, places = (places >= -1) & (places <= length), places.clamp(0, length - 1)
            low, rows = places.long(), image.movedim(axis, -1)
            samples = rows[..., low] * (1 - places % 1) + rows[..., (low + 1).clamp(max=length - 1)] * (places % 1)
            sums = samples.where(inside, 0).unflatten(-1, (bins, count)).sum(-1)
            image = (sums / max(count, 1)).movedim(-1, axis)
        out[n] = image
    return out.to(x.dtype)
"""
DEFORMABLE = """
def deformable_conv(x, offset, filter, mask):
    (height, width), wide, out = x.shape[2:], F.pad(x.double(), (1, 2, 1, 2)), 0
    rows, columns = torch.arange(offset.shape[2])[:, None], torch.arange(offset.shape[3])
    images = torch.arange(len(x))[:, None, None]
    for tap, (i, j) in enumerate(np.ndindex(*filter.shape[2:])):
        y = (offset[:, 2 * tap].float() + rows + i).nan_to_num().clamp(-1, height)
        z = (offset[:, 2 * tap + 1].float() + columns + j).nan_to_num().clamp(-1, width)
        sample = 0
        for down, across in np.ndindex(2, 2):
            weight = (y % 1 if down else 1 - y % 1) * (z % 1 if across else 1 - z % 1)
            near = wide[images, :, y.floor().long() + 1 + down, z.floor().long() + 1 + across]
            sample = sample + near * weight[..., None]
        sample = sample if mask is None else sample * mask[:, tap, ..., None]
        out = out + (sample[..., None, :] * filter[:, :, i, j].float()).sum(-1)
    return out.movedim(-1, 1).to(x.dtype)
"""
GRID = """
def grid_sample(x, grid, mode, align_corners):
    return F.grid_sample(x.float(), grid.float(), mode, "zeros", align_corners).to(x.dtype)
"""
ADAPTIVE = """
def adaptive_avg_pool1d(x, output_size):
    length, count = x.shape[2], output_size[0]
    windows = [x[..., i * length // count : -(-(i + 1) * length // count)] for i in range(count)]
    return torch.stack([window.mean(-1) for window in windows], -1)
"""
TRANSPOSED = """
def conv1d_transpose(x, filter, strides, output_padding):
    return F.conv_transpose1d(x, filter, None, strides, 0, output_padding)
"""
INDEXED = """
def max_pool2d_with_index(x, kernel_size, strides, paddings):
    return F.max_pool2d(x, kernel_size, strides, paddings, return_indices=True)
"""
NEAREST = """
def nearest_interp_1d(x, size):
    return x[..., torch.arange(size[0]) * x.shape[2] // size[0]]
"""
# A right kernel, the check, and a change that makes it wrong.
KERNELS = [
    (LINEAR, "forward", "float32", "+ 0.5) * (x.shape[2] / size[0]) - 0.5)", ") * (x.shape[2] / size[0]))"),
    (LINEAR, "forward", "bfloat16", "    left = ", "    places = places.to(x.dtype).float().clamp(max=x.shape[2] - 1)\n    left = "),
    (ROI_ALIGN, "forward", "float32", "places >= -1", "places >= 0"),
    (ROI_ALIGN, "grad", "bfloat16", "(sums / max(count, 1))", "(sums / max(count, 1) * 1.04 - sums.detach() / max(count, 1) * 0.04)"),
    (DEFORMABLE, "forward", "bfloat16", "F.pad(x.double(), (1, 2, 1, 2))", "F.pad(x.double(), (1, 2, 1, 2), 'replicate')"),
    (DEFORMABLE, "grad", "float32", "else 1 - y % 1", "else 1 - y.detach() % 1"),
    (GRID, "forward", "bfloat16", "x.float(), grid.float()", "x.float(), ((grid + 1) - 1).float()"),
    (GRID, "grad", "float32", "grid.float()", "(grid * 1.01 - grid.detach() * 1.01 + grid.detach()).float()"),
    (ADAPTIVE, "forward", "float32", "-(-(i + 1) * length // count)", "max((i + 1) * length // count, i * length // count + 1)"),
    (TRANSPOSED, "forward", "float32", "F.conv_transpose1d(x, filter,", "F.conv_transpose1d(x, filter.flip(2),"),
    (INDEXED, "forward", "float32", "(x, kernel_size, strides, paddings, r", "(F.pad(x, [p for p in paddings[::-1] for _ in 'lr'], value=-np.inf), kernel_size, strides, r"),
    (NEAREST, "forward", "float32", "torch.arange(size[0]) * x.shape[2] //", "(2 * torch.arange(size[0]) + 1) * x.shape[2] // 2 //"),
]  # fmt: skip


def op_of(source):
    return re.search(r"def (\w+)", source)[1]


# Each file costs an import of torch, so one holds the first fault of every op, and another the second.
TURNS = [sum(earlier[0] == row[0] for earlier in KERNELS[:number]) for number, row in enumerate(KERNELS)]


@pytest.fixture(scope="module")
def kernels(tmp_path_factory):
    files = {"right": list(dict.fromkeys(row[0] for row in KERNELS))}
    for turn, (source, _, _, old, new) in zip(TURNS, KERNELS, strict=True):
        assert old in source
        files.setdefault(turn, []).append(source.replace(old, new))
    loaded = {}
    for name, sources in files.items():
        (path := tmp_path_factory.mktemp("kernels") / "kernel.py").write_text(HEAD + "".join(sources))
        loaded[name] = Kernel(BackendChoice(str(path)), TIMEOUT)
    yield loaded
    for kernel in loaded.values():
        kernel.close()


@pytest.mark.parametrize("number", range(len(KERNELS)), ids=[f"{op_of(row[0])}-{row[1]}" for row in KERNELS])
def test_a_right_kernel_passes_and_a_wrong_one_fails(kernels, number):
    source, check, dtype, _, _ = KERNELS[number]
    unit, settings = Unit(Catalogue().get(op_of(source)), check, dtype), Settings(cases=16, shrink=False)
    right, wrong = (run_unit(unit, kernels[name], settings) for name in ("right", TURNS[number]))
    assert (right.status, wrong.status) == ("pass", "fail"), [finding.message for finding in right.findings]


def test_the_resampling_example_of_the_manual(write, tmp_path):
    section = (ROOT / "docs/specs.md").read_text().partition("### A resampling op")[2].partition("\n#")[0]
    spec, reference, right = re.findall(r"```\w+\n(.*?)```", section, re.DOTALL)
    write("suite/specs/mine/stretch.yaml", spec)
    write("suite/reference/mine.py", reference)
    wrong = right.replace("np.float32(", "np.float16(")
    kernels = [write(name, source) for name, source in (("right.py", right), ("wrong.py", wrong))]
    results = [check_backend(kernel, "stretch", specs=[tmp_path / "suite"], shrink=False) for kernel in kernels]
    assert [result.status for result in results] == ["pass", "fail"]
