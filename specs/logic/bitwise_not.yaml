- op: bitwise_not
  like: predicate
  doc: x with each bit inverted.
  dtypes: [bool, int]
  inplace: (x -> out)
  out_dtype: null
  calls: {aten: bitwise_not.default, onnx: BitwiseNot, array_api: bitwise_invert,
          paddle: bitwise_not, jax: numpy.bitwise_not, paddle_lite: bitwise_not}
