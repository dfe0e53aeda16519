- op: leaky_relu
  like: unary
  doc: x where it is positive, else negative_slope * x.
  args: (Tensor x, Scalar negative_slope = 0.01)
  draw:
    negative_slope: [0.01, 0.2, 0, 1, 2.5, -0.5]
  precise: precise_activation.leaky_relu
  accuracy: arithmetic
  gradient_stored: 0
  # Zero times infinity.
  unjudged: negative_slope == 0 and x == -inf
  inplace: (x -> out)
  kinks: x == 0
  calls:
    aten: leaky_relu.default(x, negative_slope)
    aten_backward: leaky_relu_backward.default
    onnx: LeakyRelu(x, alpha=negative_slope)
    paddle: nn.functional.leaky_relu(x, negative_slope)
    jax: nn.leaky_relu(x, negative_slope)
    paddle_lite: leaky_relu(x, alpha=negative_slope)
