- op: stanh
  like: unary
  doc: scale_b * tanh(scale_a * x).
  args: (Tensor x, float scale_a = 0.67, float scale_b = 1.7159)
  precise: precise_activation.stanh
  accuracy:
    model: formula
    # The second term is the rounding of scale_a * x where that is subnormal.
    scale: abs(out) + abs(scale_b) * smallest_normal
  stored: 2 * abs(out) + abs(scale_b) * smallest_normal
  # A saved tanh, and its square.
  gradient_stored: 3 * abs(scale_a * out)
  # Kernels take 1 - tanh ** 2 from the rounded tanh.
  gradient_floor: order * abs(scale_a) ** order * abs(scale_b)
  calls: {paddle: "stanh(x, scale_a, scale_b)"}
