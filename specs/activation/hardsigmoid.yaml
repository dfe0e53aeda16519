- op: hardsigmoid
  like: unary
  doc: slope * x + offset, held between 0 and 1; NaN for NaN.
  aliases: [hard_sigmoid]
  args: (Tensor x, Scalar slope = 1.0 / 6, Scalar offset = 0.5)
  draw:
    slope: [0.2, 0.25, 1]
    offset: [0.5, 0, 0.75]
  # Its kinks would change places, or vanish.
  unspecified: slope <= 0
  precise: precise_activation.hardsigmoid
  accuracy:
    model: formula
    # The two terms cancel near the lower kink.
    scale: abs(slope * x) + abs(offset) if -4 * eps < slope * x + offset < 1 + 4 * eps else 0
  # The slope, its product with x, and the offset.
  stored: 2 * abs(slope * x) + abs(offset) if -eps < slope * x + offset < 1 + eps else 0
  gradient_stored: 0
  kinks: [x == -offset / slope, x == (1 - offset) / slope]
  # Kernels tell the side of a kink from the rounded output.
  singular: 0 < abs(slope * x + offset - 1) < eps or 0 < abs(slope * x) < smallest_normal and offset == 0
  calls:
    aten: hardsigmoid.default
    aten_backward: hardsigmoid_backward.default
    onnx: HardSigmoid(x, alpha=slope, beta=offset)
    paddle: nn.functional.hardsigmoid(x, slope, offset)
    jax: nn.hard_sigmoid
    paddle_lite: hard_sigmoid(x, slope=slope, offset=offset)
