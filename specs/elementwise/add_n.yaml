- op: add_n
  like: variadic
  doc: The sum of the tensors of x, which broadcast.
  dtypes: [float, int32, int64]
  accuracy: {model: sum, length: len(x)}
  stored: 0
  gradient_stored: 0
  calls: {onnx: Sum(*x), paddle: add_n via add_n(x)}
