- op: selu
  doc: scale * elu(x, alpha).
  args: (Tensor x, Scalar scale = 1.0507009873554805, Scalar alpha = 1.6732632423543772)
  output: Tensor(out)
  dtypes: [float]
  elementwise: true
  draw:
    scale: [1.0507009873554805, 1.5, 2]
    alpha: [1.6732632423543772, 0.5, 3]
  shape: x
  lod: x
  reference: activation.selu
  precise: precise_activation.selu
  accuracy: function
  backward: selu_grad
  kinks: x == 0
  singular: order == 2 and x == 0
  # Kernels take the slope from the rounded output, as out + scale * alpha.
  gradient_floor: abs(scale * alpha) if x <= 0 else 0
  legacy_names: {x: X, out: Out}
