"""Elementwise ops, transforms, copies and the basic layers."""

import math
from typing import Any

import numpy as np

from opcheck.backends.frameworks.bindings.onnx import Arguments, Described, Ints, Node, Step, int64, ints
from opcheck.spec.shape_functions import UNKNOWN, Declared

_BOOL = 9  # in TensorProto


def remainder(node: Node, x: Any, y: Any) -> Any:
    """Mod takes floats only as C's fmod."""
    return node("Mod", x, y, fmod=int(x.dtype.kind == "f"))


def remainder_inverse(name: str, seen: Arguments) -> Arguments | None:
    """On floats the op is checked as C's fmod, which a node without `fmod` is not."""
    return None if seen["fmod"] or seen["A"].dtype.kind not in "iu" else {"x": seen["A"], "y": seen["B"]}


def named(node: Node, op_type: str, *inputs: Any) -> Any:
    """For an op that an exporter writes as another op's node, which is to be read back as that other op."""
    return node(op_type, *inputs)


def logical(node: Node, op_type: str, *inputs: Any) -> Any:
    """The nodes take only bool."""
    return node(op_type, *(x if x.dtype == bool else Step("Cast", (x,), {"to": _BOOL}) for x in inputs))


def logical_inverse(name: str, seen: Arguments) -> Arguments:
    return {"x": seen["X"]} if name == "Not" else {"x": seen["A"], "y": seen["B"]}


def not_equal(node: Node, x: Any, y: Any) -> Any:
    return node("Not", Step("Equal", (x, y)))


def isfinite(node: Node, x: Any) -> Any:
    return node("Not", Step("Or", (Step("IsInf", (x,)), Step("IsNaN", (x,)))))


def rsqrt(node: Node, x: Any) -> Any:
    return node("Reciprocal", Step("Sqrt", (x,)))


def silu(node: Node, x: Any) -> Any:
    return node("Mul", x, Step("Sigmoid", (x,)))


def hardtanh(node: Node, x: Any, low: float, high: float) -> Any:
    return node("Clip", x, np.array(low, x.dtype), np.array(high, x.dtype))


def flip(node: Node, x: Any, axis: Ints) -> Any:
    if not axis:
        return node("Identity", x)
    starts, ends, steps = (ints([value] * len(axis)) for value in (-1, 1 - 2**63, -1))
    return node("Slice", x, starts, ends, ints(axis), steps)


def stack(node: Node, x: list[Any], axis: int) -> Any:
    return node("Concat", *(Step("Unsqueeze", (one, ints([axis]))) for one in x), axis=axis)


def tile(node: Node, x: Any, repeat_times: Ints) -> Any:
    """Tile adds no axes."""
    return node("Tile", Step("Unsqueeze", (x, ints(range(len(repeat_times) - len(x.shape))))), ints(repeat_times))


def split(node: Node, x: Any, sections: Ints, axis: int) -> Any:
    pieces = node("Split", x, ints(sections), outputs=len(sections), axis=axis)
    return [pieces] if len(sections) == 1 else pieces


def split_inverse(name: str, seen: Arguments) -> Arguments:
    return {"x": seen["input"], "sections": seen["split"], "axis": seen["axis"]}


def expand_as(node: Node, x: Any, y: Any) -> Any:
    if not all(isinstance(length, int) and length >= 0 for length in y.shape):
        raise NotImplementedError("the node takes this shape as a constant")
    return node("Expand", x, ints(y.shape))


def scatter(node: Node, x: Any, index: Any, updates: Any, **attrs: str) -> Any:
    return node("ScatterND", x, int64(index, 1), updates, **attrs)


def rotary_embedding(node: Node, x: Any, cos: Any, sin: Any, interleaved: bool) -> Any:
    """It has tables for each member of the batch."""

    def batched(table: Any) -> Any:
        shape = (*x.shape[:1], *table.shape)
        return Described(table.dtype, shape) if isinstance(table, Described) else np.broadcast_to(table, shape).copy()

    return node("RotaryEmbedding", x, batched(cos), batched(sin), interleaved=int(interleaved))


def stft(node: Node, x: Any, window: Any, n_fft: int, hop_length: int, onesided: bool) -> Any:
    """STFT has a trailing axis for the parts of a number, and the frames before the bins."""
    signal = Described(x.dtype, (*x.shape, 1)) if isinstance(x, Described) else x[..., None]
    parts = node("STFT", signal, np.array(hop_length), window, np.array(n_fft), onesided=int(onesided))
    dtype = np.result_type(x.dtype, np.complex64)
    if isinstance(parts, Described):
        return Described(dtype, (parts.shape[0], parts.shape[2], parts.shape[1]))
    return parts.view(dtype)[..., 0].swapaxes(-1, -2)


def fft(node: Node, x: Any, axes: Ints, normalization: str, forward: bool, onesided: bool = False) -> Any:
    """One node for each axis. A one-sided inverse is the conjugate of the forward transform."""
    inverse = not forward and not onesided
    factor = _rescaling(x.shape, axes, normalization, forward, inverse)
    for turn, axis in enumerate(reversed(axes)):
        x = _dft(node, x, axis, inverse, onesided and turn == 0)
    return _scaled(x.conj() if onesided and not forward else x, factor)


def fft_c2r(node: Node, x: Any, axes: Ints, normalization: str, forward: bool, last_dim_size: int) -> Any:
    _rescaling(x.shape, axes, normalization, forward, True)
    x = x.conj() if forward else x
    for axis in axes[:-1]:
        x = _dft(node, x, axis, inverse=True)
    x = _dft(node, x, axes[-1], inverse=True, onesided=True, length=last_dim_size)
    return _scaled(x, _rescaling(x.shape, axes, normalization, forward, True))


def _dft(node: Node, x: Any, axis: int, inverse: bool, onesided: bool = False, length: int = 0) -> Any:
    """DFT has a trailing axis for the parts of a number, and divides by the length only in the inverse."""
    if axis % len(x.shape) == 0 and not isinstance(x, Described):
        return _dft(node, x[None], 1, inverse, onesided, length)[0]  # its first axis is the batch, as exporters have it
    lengths, along = np.array(length) if length else None, np.array(axis % len(x.shape))
    return _joined(node("DFT", _parts(x), lengths, along, inverse=int(inverse), onesided=int(onesided)))


def _rescaling(shape: Declared, axes: Ints, normalization: str, forward: bool, divided: bool) -> float:
    """From DFT's scale to the one asked for. DFT never sees that, or the list of axes, so both are checked here."""
    if len({range(len(shape))[axis] for axis in axes}) < len(axes):
        raise ValueError("an axis is repeated")
    power = {"backward": 0 if forward else 1, "ortho": 0.5, "forward": 1 if forward else 0}[normalization]
    lengths = [length for axis in axes if isinstance(length := shape[axis], int) and length != UNKNOWN]
    return float(math.prod(lengths) ** (divided - power))


def _parts(x: Any) -> Any:
    if isinstance(x, Described):
        return Described(np.finfo(x.dtype).dtype, (*x.shape, 1 + (x.dtype.kind == "c")))
    return np.stack([x.real, x.imag] if x.dtype.kind == "c" else [x], axis=-1)


def _joined(parts: Any) -> Any:
    dtype = parts.dtype if parts.shape[-1] == 1 else np.result_type(parts.dtype, np.complex64)
    return Described(dtype, parts.shape[:-1]) if isinstance(parts, Described) else parts.view(dtype)[..., 0]


def _scaled(x: Any, factor: float) -> Any:
    if isinstance(x, Described):
        return x
    result = x.copy()
    result.reshape(-1).view(x.real.dtype)[...] *= factor
    return result
