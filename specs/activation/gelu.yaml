- op: gelu
  doc: x times the normal distribution function at x, or with `approximate` that function's tanh form.
  args: (Tensor x, bool approximate = false)
  output: Tensor(out)
  dtypes: [float]
  elementwise: true
  shape: x
  lod: x
  reference: activation.gelu
  precise: precise_activation.gelu
  accuracy:
    model: formula
    # The formula has 1 + erf, which cancels for a negative x and is 2 for a large one.
    scale: min(abs(x), 10)
    intermediates: ["max(2 * x, 0)"]
    underflows: true
  # Infinity times zero.
  unjudged: x == -inf
  backward: gelu_grad
  # The same cancellation, and in the tanh form that of 1 - tanh ** 2, which is multiplied by a cubic.
  gradient_floor: 1 + (abs(x) + abs(x) ** 3 / 8) ** order / 2 if approximate and abs(x) < 8 else 1
  legacy_names: {x: X, out: Out}
