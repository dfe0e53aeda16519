"""Recurrent layers, through the operator that Paddle's classes call."""

from typing import Any

from opcheck.backends.frameworks.bindings.recurrent_layout import check_direction, parameters


def _swapped(tensor: Any, one: int) -> Any:
    """With that axis and the next exchanged."""
    order = list(range(tensor.ndim))
    order[one : one + 2] = one + 1, one
    return tensor.transpose(order).contiguous()


def recurrent_layer(
    paddle: Any,
    cell: str,
    x: Any,
    weight_ih: Any,
    weight_hh: Any,
    bias: Any,
    lengths: Any,
    initial: Any,
    direction: str,
    batch_first: bool,
) -> Any:
    check_direction(direction, lengths is not None)
    x = _swapped(x, 0) if batch_first else x
    x = x.flip(0) if direction == "reverse" else x
    (steps, batch, features), (directions, rows, hidden) = x.shape, weight_hh.shape
    zeros = paddle.zeros([directions, batch, hidden], x.dtype)
    states = [zeros if one is None else _swapped(one, 0) if batch_first else one for one in initial]
    if bias is None:
        bias = paddle.zeros([directions, 2 * rows], x.dtype)
        bias.stop_gradient = weight_hh.stop_gradient
    by_direction = parameters(cell, paddle.concat, weight_ih, weight_hh, bias)
    flat = [one for part in (slice(2), slice(2, 4)) for each in by_direction for one in each[part]]
    settings = 0.0, direction == "bidirectional", features, hidden, 1, cell.upper(), 0, False
    out, _, states = paddle._C_ops.rnn(x, states, flat, lengths, paddle.zeros([0], "uint8"), *settings)
    out = (out.flip(0) if direction == "reverse" else out).reshape([steps, batch, directions, hidden])
    return (_swapped(out, 0), *(_swapped(one, 0) for one in states)) if batch_first else (_swapped(out, 1), *states)
