- op: relu
  like: unary
  doc: The larger of x and 0; NaN for NaN.
  dtypes: [float, int]
  on_request: [int]
  precise: precise_activation.relu
  accuracy: exact
  inplace: (x -> out)
  kinks: x == 0
  calls: {aten: relu.default, aten_backward: threshold_backward.default,
          onnx: Relu, paddle: nn.functional.relu, jax: nn.relu, paddle_lite: relu}
