"""Attention."""

from typing import Any


def attention(paddle: Any, q: Any, k: Any, v: Any, mask: Any, bias: Any, causal: bool, **attrs: Any) -> Any:
    """Paddle has the length before the heads."""
    if causal + (mask is not None) + (bias is not None) > 1:
        raise NotImplementedError("it takes one mask or is_causal")
    swapped = (paddle.transpose(tensor, [0, 2, 1, 3]) for tensor in (q, k, v))
    given = {name: value for name, value in attrs.items() if value}
    mask = mask if bias is None else bias
    out = paddle.nn.functional.scaled_dot_product_attention(*swapped, mask, is_causal=causal, **given)
    return paddle.transpose(out, [0, 2, 1, 3])
