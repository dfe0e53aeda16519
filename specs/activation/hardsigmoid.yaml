- op: hardsigmoid
  doc: slope * x + offset, held between 0 and 1; NaN for NaN.
  aliases: [hard_sigmoid]
  args: (Tensor x, Scalar slope = 1.0 / 6, Scalar offset = 0.5)
  output: Tensor(out)
  dtypes: [float]
  elementwise: true
  draw:
    slope: [0.2, 0.25, 1]
    offset: [0.5, 0, 0.75]
  unspecified: slope <= 0
  shape: x
  lod: x
  reference: activation.hardsigmoid
  precise: precise_activation.hardsigmoid
  accuracy:
    model: formula
    scale: abs(slope * x) + abs(offset) if -4 * eps < slope * x + offset < 1 + 4 * eps else 0
  backward: hardsigmoid_grad
  kinks: [x == -offset / slope, x == (1 - offset) / slope]
  # Kernels tell the side of a kink from the rounded output.
  singular: 0 < abs(slope * x + offset - 1) < eps or 0 < abs(slope * x) < smallest_normal and offset == 0
  legacy_names: {x: X, out: Out}
