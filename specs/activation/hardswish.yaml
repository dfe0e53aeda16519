- op: hardswish
  doc: x * relu6(x + 3) / 6.
  aliases: [hard_swish]
  args: (Tensor x)
  output: Tensor(out)
  dtypes: [float]
  elementwise: true
  shape: x
  lod: x
  reference: activation.hardswish
  precise: precise_activation.hardswish
  accuracy:
    model: formula
    # As x * (x / 6 + 0.5) it cancels near -3.
    scale: abs(x) if abs(x) <= 3 else 0
    intermediates: ["max(6 * x, 0)"]
  # Infinity times zero.
  unjudged: x == -inf
  backward: hardswish_grad
  kinks: [x == -3, x == 3]
  legacy_names: {x: X, out: Out}
