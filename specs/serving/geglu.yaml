- op: geglu
  like: binary
  doc: gelu(x) * y for equal shapes, with `approximate` in gelu's tanh form.
  args: (Tensor x, Tensor y, bool approximate = false)
  requires: x == y
  shape: x
  reference: fused_layers.geglu
  precise: fused_layers.precise_geglu
  accuracy:
    # As for gelu: 1 + erf cancels for a negative x. The last term is for gelu(x) underflowing before y scales it.
    scale: abs(out) + (min(abs(x), 10) + smallest_normal) * abs(y)
    underflows: true
  # The gate, one step towards it, and gelu(x).
  stored: 3 * (abs(out) + smallest_normal * abs(y))
  gradient_stored: 0
  # Infinity times zero, or times what may have cancelled or underflowed to zero.
  unjudged: x == -inf or isinf(y) and (x < -4 or abs(x) < 4 * smallest_normal)
  gradient_floor: fused_layers.geglu_gradient_floor
  calls: {onnx: "GeGLU via geglu(x, y, approximate)"}
