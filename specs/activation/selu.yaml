- op: selu
  like: unary
  doc: scale * elu(x, alpha).
  args: (Tensor x, Scalar scale = 1.0507009873554805, Scalar alpha = 1.6732632423543772)
  draw:
    scale: [1.0507009873554805, 1.5, 2]
    alpha: [1.6732632423543772, 0.5, 3]
  precise: precise_activation.selu
  accuracy: function
  stored: 2 * abs(out)
  # The slope may be taken from the saved output.
  gradient_stored: abs(out) if x <= 0 else 0
  kinks: x == 0
  # The slope may jump there.
  singular: order == 2 and x == 0
  # Kernels take the slope from the rounded output, as out + scale * alpha.
  gradient_floor: abs(scale * alpha) if x <= 0 else 0
  calls:
    aten: [selu.default, "elu.default(x, 1.6732632423543772, 1.0507009873554805)"]
    aten_backward: elu_backward.default
    onnx: Selu(x, gamma=scale, alpha=alpha)
    paddle: nn.functional.selu(x, scale, alpha)
    jax: nn.selu
