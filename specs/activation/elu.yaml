- op: elu
  like: unary
  doc: x where it is positive, else alpha * (exp(x) - 1).
  args: (Tensor x, float alpha = 1)
  draw:
    alpha: [1, 0.1, 0.5, 2, 0]
  precise: precise_activation.elu
  accuracy: function
  stored: 2 * abs(out)
  # The slope may be taken from the saved output.
  gradient_stored: abs(out) if x <= 0 else 0
  inplace: (x -> out)
  kinks: x == 0
  # The slope may jump there.
  singular: order == 2 and x == 0
  # Kernels take the slope from the rounded output, as out + alpha.
  gradient_floor: abs(alpha) if x <= 0 else 0
  calls: {aten: "elu.default(x, alpha)", aten_backward: elu_backward.default,
          onnx: "Elu(x, alpha=alpha)", paddle: "nn.functional.elu(x, alpha)", jax: "nn.elu(x, alpha)",
          paddle_lite: "elu(x, alpha=alpha)"}
