- op: thresholded_relu
  like: unary
  doc: x where it is above the threshold, else value.
  args: (Tensor x, float threshold = 1, float value = 0)
  draw:
    threshold: [1, 0, 0.5, -2, 3]
    value: [0, 0, 1, -2.5]
  reference: pointwise.thresholded_relu
  accuracy: exact
  # NaN is neither above the threshold nor at or below it, and the op is defined in both ways.
  unjudged: isnan(x)
  inplace: (x -> out)
  # The jump.
  singular: x == threshold
  calls:
    aten: threshold.default(x, threshold, value)
    aten_backward: threshold_backward.default
    onnx: ThresholdedRelu(x, alpha=threshold)
    paddle: nn.functional.thresholded_relu(x, threshold, value)
    paddle_lite: thresholded_relu(x, threshold=threshold)
