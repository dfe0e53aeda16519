- op: hardshrink
  like: unary
  doc: 0 where x is within the threshold of 0, ends included, else x; NaN for NaN.
  args: (Tensor x, float threshold = 0.5)
  draw:
    threshold: [0.5, 0, 0.125, 1, 3]
  unspecified: threshold < 0
  reference: pointwise.hardshrink
  accuracy: exact
  # The jumps.
  singular: abs(x) == threshold
  calls: {aten: "hardshrink.default(x, threshold)", aten_backward: hardshrink_backward.default,
          onnx: "Shrink(x, bias=0.0, lambd=threshold)", paddle: "nn.functional.hardshrink(x, threshold)"}
