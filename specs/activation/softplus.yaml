- op: softplus
  like: unary
  doc: log(1 + exp(beta * x)) / beta, and x where beta * x is above the threshold.
  args: (Tensor x, float beta = 1, float threshold = 20)
  draw:
    beta: [1, 2, 0.5, 1.7, 10]
    threshold: [20, 15, 5, 1]
  # It is a smooth relu only for a positive beta.
  unspecified: beta <= 0
  precise: precise_activation.softplus
  accuracy:
    model: formula
    scale: activation.softplus_scale
    underflows: true
  stored: 2 * abs(out)
  gradient_stored: 0
  # The rounding of the product decides the side of the jump.
  unjudged: abs(beta * x - threshold) <= eps * abs(threshold)
  gradient_floor: activation.softplus_gradient_floor
  calls: {aten: "softplus.default(x, beta, threshold)", aten_backward: softplus_backward.default,
          onnx: Softplus, paddle: "nn.functional.softplus(x, beta, threshold)", jax: nn.softplus,
          paddle_lite: "softplus(x, beta=beta, threshold=threshold)"}
