- op: dropout
  like: dropping
  doc: In training each element is 0 with the chance p, and otherwise x / (1 - p). Outside training, x.
  args: (Tensor x, float p = 0.5, bool training = true)
  draw:
    training: [true, true, true, true, false]
  distribution: {cdf: sampling.dropout_cdf}
  # The result does not show whether such an element was kept. Dropping an infinity may multiply it by zero.
  unjudged: training and (not isfinite(x) or 0 < abs(x) < smallest_normal)
  singular: training and abs(x) < smallest_normal
  inplace: (x -> out)
  view: (x -> out)
  calls:
    aten: dropout.default(x, p, training)
    onnx: Dropout via dropout(x, p, training)
    paddle: [ "nn.functional.dropout(x, p, training=training)", not in place]
