- op: dynamic_quantize_linear
  like: quantized
  doc: >
    x in uint8, with the one scale and zero point that spread its range, widened to hold 0, over all 256 codes.
    The scale of zeros is 1.
  args: (Tensor x)
  output: Tensor(out), Tensor(scale), Tensor(zero_point)
  dtypes: [float32, float16, bfloat16]
  shape: {out: x, scale: "[]", zero_point: "[]"}
  out_dtype: {out: uint8, scale: float32, zero_point: uint8}
  accuracy:
    out: {model: exact, alternatives: quantization.dynamic_codes}
    scale: {model: arithmetic, ulps: 3}
    zero_point: {model: exact, alternatives: quantization.dynamic_zero_points}
  unjudged:
    out: quantization.has_no_uint8_grid
    scale: not amax(x) - amin(x) <= largest
    zero_point: quantization.has_no_uint8_grid
  verify: quantization.verify_dynamic_quantize_linear
  calls: {onnx: DynamicQuantizeLinear}
