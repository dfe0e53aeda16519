- op: sum_of_squares
  like: reduction
  doc: The sum of x * x over the given axes, or over all if none is given.
  dtypes: [float, int32, int64]
  accuracy: {model: sum, length: count}
  # The squares.
  stored: out
  gradient_stored: 0
  calls:
    aten: via sum_of_squares(x, axis, keepdim)
    onnx: ["ReduceSumSquare(x, axis or none, keepdims=keepdim)", "ReduceSumSquare(x, axis, keepdims=keepdim)"]
