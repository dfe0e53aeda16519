- op: downcast
  like: unary
  doc: >
    x in a float8 or 4-bit dtype, rounded to nearest with ties to even. Past the range a float is the nearest end if
    `saturate` is set, and always in float4; else it is infinity, or NaN in a dtype that has none. An integer's
    `rounding` may be `towards_zero`. That of e8m0, whose ties go up, may be `up` or `down`.
  args: (Tensor x, DataType dtype, bool saturate = false, str rounding = "nearest")
  let:
    roundings: '["up", "down"] if dtype == "float8_e8m0fnu" else ["towards_zero"] if "int" in dtype else ["nearest"]'
  draw:
    dtype: [float8_e4m3fn, float8_e5m2, float8_e4m3fnuz, float8_e5m2fnuz, float8_e8m0fnu, float4_e2m1fn, int4, uint4]
    rounding: one_of("nearest", roundings[0], roundings[-1])
  unspecified: rounding not in ["nearest", *roundings]
  out_dtype: dtype
  accuracy: {model: copy, alternatives: quantization.downcast_alternatives}
  unjudged: quantization.downcast_unjudged
  lod: null
  legacy_names: null
  backward: null
  calls:
    aten: _to_copy.default | to.dtype via downcast(x, dtype, saturate)
    onnx: Cast | CastLike via downcast(x, dtype, saturate, rounding)
    paddle: cast(x, dtype) if saturate and dtype in ["float8_e4m3fn", "float8_e5m2"]
    jax: numpy.astype(x, dtype) if rounding == ("towards_zero" if "int" in dtype else "nearest")
