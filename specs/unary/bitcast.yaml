- op: bitcast
  like: unary
  doc: The bits of x, read as another dtype of the same width.
  args: (Tensor x, DataType dtype)
  dtypes: [float, int, complex64]
  draw:
    dtype:
      int8, uint8: [int8, uint8]
      float16, bfloat16, int16, uint16: [int16, float16, bfloat16, uint16]
      float32, int32, uint32: [int32, float32, uint32]
      float64, int64, uint64, complex64: [int64, float64, uint64, complex64]
  out_dtype: dtype
  reference: pointwise.bitcast
  accuracy: copy
  unjudged: pointwise.has_payload
  view: (x -> out)
  lod: null
  backward: null
  calls: {aten: "view.dtype via bitcast(x, dtype)", onnx: "BitCast(x, to=dtype)", paddle: "view via bitcast(x, dtype)",
          jax: "lax.bitcast_convert_type via bitcast(x, dtype)"}
