- op: celu
  like: unary
  doc: x where it is positive, else alpha * (exp(x / alpha) - 1).
  args: (Tensor x, float alpha = 1)
  draw:
    alpha: [1, 0.1, 0.5, 2, 3]
  # For a negative alpha the usual formulas differ.
  unspecified: alpha <= 0
  reference: pointwise.celu
  precise: precise_pointwise.celu
  accuracy:
    model: function
    # The quotient is rounded, also where it is subnormal.
    scale: alpha * smallest_normal if x < 0 else 0
  stored: 2 * abs(out) + alpha * smallest_normal
  # The slope is taken from the saved output, or from the rounded quotient.
  gradient_stored: max(abs(out), 2 * abs(x) * derivative) / alpha if x <= 0 else 0
  # Kernels take the slope from the rounded output, as out / alpha + 1.
  gradient_floor: alpha ** (1 - order) if x <= 0 else 0
  # The second derivative jumps there.
  singular: order == 2 and x == 0
  inplace: (x -> out)
  calls: {aten: "celu.default(x, alpha)", aten_backward: elu_backward.default, onnx: "Celu(x, alpha=alpha)",
          paddle: "nn.functional.celu(x, alpha)", jax: "nn.celu(x, alpha)"}
