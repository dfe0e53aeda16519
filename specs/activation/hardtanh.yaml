- op: hardtanh
  like: unary
  doc: x, held between min and max; NaN for NaN.
  aliases: [brelu]
  args: (Tensor x, float min = -1, float max = 1)
  draw:
    min: [-1, 0, -2.5, -0.125]
    max: [1, 6, 0.5, 24]
  # The bounds would cross.
  unspecified: not min < max
  precise: precise_activation.hardtanh
  accuracy: exact
  inplace: (x -> out)
  kinks: [x == min, x == max]
  calls: {aten: "hardtanh.default(x, min, max)", aten_backward: hardtanh_backward.default,
          paddle: "nn.functional.hardtanh(x, min, max)", jax: nn.hard_tanh,
          onnx: "via hardtanh(x, min, max)"}
