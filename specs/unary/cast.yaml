- op: cast
  like: unary
  doc: >
    x in another dtype. Floats are rounded to nearest, integers towards 0, and any value but 0 is true.
    `downcast` converts to the float8 and 4-bit dtypes.
  args: (Tensor x, DataType dtype)
  dtypes: [all, low_precision]
  on_request: [complex, low_precision]
  draw:
    dtype: [float32, float64, float16, bfloat16, int64, int32, int16, int8, uint8, bool]
  out_dtype: dtype
  accuracy: copy
  unjudged: unary.cast_unjudged
  view: (x -> out)
  calls: {aten: ["to.dtype(x, dtype)", "_to_copy.default(x, dtype=dtype)"],
          onnx: ["Cast(x, to=dtype)", "Cast | CastLike via cast_like(x, dtype)"],
          array_api: "astype(x, dtype)", paddle: "cast(x, dtype)", jax: "numpy.astype(x, dtype)",
          paddle_lite: "cast via cast(x, dtype)"}
