- op: gelu
  like: unary
  doc: x times the normal distribution function at x, or with `approximate` that function's tanh form.
  args: (Tensor x, bool approximate = false)
  precise: precise_activation.gelu
  accuracy:
    model: formula
    # The formula has 1 + erf, which cancels for a negative x and is 2 for a large one.
    scale: min(abs(x), 10)
    underflows: true
  stored: 2 * abs(out)
  gradient_stored: 0
  # Infinity times zero.
  unjudged: x == -inf
  # The same cancellation, and in the tanh form that of 1 - tanh ** 2, which is multiplied by a cubic.
  gradient_floor: 1 + (abs(x) + abs(x) ** 3 / 8) ** order / 2 if approximate and abs(x) < 8 else 1
  calls:
    aten: gelu.default(x, approximate="tanh" if approximate else "none")
    aten_backward: gelu_backward.default
    onnx: Gelu(x, approximate="tanh" if approximate else "none")
    paddle: nn.functional.gelu(x, approximate)
    jax: nn.gelu(x, approximate)
    paddle_lite: gelu(x, approximate=approximate)
