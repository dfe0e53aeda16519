- op: mean_n
  like: variadic
  doc: The mean of the tensors of x, which broadcast.
  accuracy: {model: sum, length: len(x)}
  # The sum, and the reciprocal of the count.
  stored: 2 * abs(out)
  gradient_stored: 0
  unjudged: pointwise.sum_overflows
  calls: {onnx: Mean(*x)}
