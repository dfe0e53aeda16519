- op: relu6
  like: unary
  doc: x, held between 0 and 6; NaN for NaN.
  precise: precise_activation.relu6
  accuracy: exact
  kinks: [x == 0, x == 6]
  calls: {aten: relu6.default, aten_backward: hardtanh_backward.default, paddle: nn.functional.relu6, jax: nn.relu6,
          paddle_lite: "relu6(x, threshold=6.0)",
          onnx: "via hardtanh(x, 0, 6)"}
