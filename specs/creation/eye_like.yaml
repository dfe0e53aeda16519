- op: eye_like
  like: constant_like
  doc: A matrix in the shape of x, and by default in its dtype, with ones on the diagonal k.
  args: (Tensor x, int k = 0, DataType dtype = DataType::UNDEFINED)
  dtypes: [bool, int, float]
  inputs: {x: "[rows, columns]"}
  draw:
    dtype: one_of(none, none, none, one_of("float32", "float64", "int64", "int32"))
    k: one_of(0, between(-x[0], x[1]), between(-x[0] - 2, x[1] + 2))
  requires: rank(x) == 2
  calls:
    onnx: EyeLike(x, k=k, dtype=given(dtype))
