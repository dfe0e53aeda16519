- op: maximum_n
  like: variadic
  doc: The largest of the tensors of x, which broadcast; NaN where any is NaN.
  dtypes: [float, int]
  accuracy: exact
  backward: null
  calls: {onnx: Max(*x)}
