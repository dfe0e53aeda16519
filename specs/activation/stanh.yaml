- op: stanh
  doc: scale_b * tanh(scale_a * x).
  args: (Tensor x, float scale_a = 0.67, float scale_b = 1.7159)
  output: Tensor(out)
  dtypes: [float]
  elementwise: true
  shape: x
  lod: x
  reference: activation.stanh
  precise: precise_activation.stanh
  accuracy:
    model: formula
    # The second term is the rounding of scale_a * x where that is subnormal.
    scale: abs(out) + abs(scale_b) * smallest_normal
  backward: stanh_grad
  # Kernels take 1 - tanh ** 2 from the rounded tanh.
  gradient_floor: order * abs(scale_a) ** order * abs(scale_b)
  legacy_names: {x: X, out: Out}
