"""Elementwise ops, transforms, copies and the basic layers."""

from typing import Any

Ints = tuple[int, ...]


def fill_(paddle: Any, x: Any, value: complex) -> Any:
    if isinstance(value, complex):
        raise NotImplementedError("fill_ is documented to take an int or a float")
    return x.fill_(value)


def fft_r2c(paddle: Any, x: Any, axes: Ints, normalization: str, forward: bool, onesided: bool) -> Any:
    fft = paddle.fft
    transform = (fft.rfftn if forward else fft.ihfftn) if onesided else (fft.fftn if forward else fft.ifftn)
    return transform(x, axes=list(axes), norm=normalization)


def fft_c2r(paddle: Any, x: Any, axes: Ints, normalization: str, forward: bool, last_dim_size: int) -> Any:
    lengths = [*(x.shape[axis] for axis in axes[:-1]), last_dim_size] if last_dim_size else None
    return (paddle.fft.hfftn if forward else paddle.fft.irfftn)(x, s=lengths, axes=list(axes), norm=normalization)


def p_norm(paddle: Any, x: Any, porder: float, axis: Ints, keepdim: bool) -> Any:
    is_version_2 = paddle.__version__.startswith("2.")
    if is_version_2 and len(axis) > 2:
        raise NotImplementedError("norm takes at most two axes")
    function = paddle.linalg.norm if is_version_2 else paddle.linalg.vector_norm
    return function(x, porder, axis[0] if len(axis) == 1 else list(axis) or None, keepdim)


def batch_norm(paddle: Any, x: Any, mean: Any, var: Any, weight: Any, bias: Any, **attrs: Any) -> Any:
    """Training updates the running statistics, so it gets copies."""
    return paddle.nn.functional.batch_norm(x, mean.detach().clone(), var.detach().clone(), weight, bias, **attrs)
