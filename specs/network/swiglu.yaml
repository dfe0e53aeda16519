- op: swiglu
  doc: silu(x) * y, that is x * sigmoid(x) * y, for equal shapes.
  args: (Tensor x, Tensor y)
  output: Tensor(out)
  dtypes: [float]
  elementwise: true
  requires: x == y
  shape: x
  reference: network.swiglu
  accuracy:
    # The second term is for silu(x), or the sigmoid in it, underflowing before y scales it.
    scale: abs(out) * (1 + max(-x, 0)) + smallest_normal * abs(y) * (1 + min(max(-x, 0), 1000) * narrowing / eps)
    intermediates: x * y * narrowing
  # Infinity times zero, or times what may have underflowed to zero.
  unjudged: x == -inf or isinf(y) and min(exp(x), abs(x)) < 4 * smallest_normal
  backward: swiglu_grad
  gradient_floor: smallest_normal * (1 + abs(y)) * (1 + min(max(-x, 0), 1000) * narrowing / eps)
