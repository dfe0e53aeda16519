- op: swiglu
  like: binary
  doc: silu(x) * y, that is x * sigmoid(x) * y, for equal shapes.
  requires: x == y
  shape: x
  precise: precise_activation.swiglu
  accuracy:
    # The second term is for silu(x), or the sigmoid in it, underflowing before y scales it.
    scale: abs(out) * (1 + max(-x, 0)) + smallest_normal * abs(y) * (1 + min(max(-x, 0), 1000) * narrowing / eps)
  # The sigmoid and silu(x).
  stored: 2 * (abs(out) + smallest_normal * abs(y))
  gradient_stored: 0
  # Infinity times zero, or times what may have underflowed to zero.
  unjudged: x == -inf or isinf(y) and min(exp(x), abs(x)) < 4 * smallest_normal
  gradient_floor: smallest_normal * (1 + abs(y)) * (1 + min(max(-x, 0), 1000) * narrowing / eps)
  calls: {onnx: SwiGLU, paddle: nn.functional.swiglu}
