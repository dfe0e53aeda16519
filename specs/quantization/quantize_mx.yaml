- op: quantize_mx
  like: quantized
  doc: >
    Microscaling (MX): each `block_size` elements of the last axis share a power of two, and saturate. With `floor`
    the block's largest size falls into the dtype's top binade, as in the OCP standard. With `ceil` the scale is the
    least under which nothing saturates. A NaN makes its block's scale NaN.
  args: (Tensor x, DataType dtype = DataType::FLOAT8_E4M3FN, int block_size = 32, str scale_rounding = "floor")
  output: Tensor(out), Tensor(scale)
  dtypes: [float32, float16, bfloat16]
  inputs:
    x: "[*batch, block_size * (width if width < 4 else (width + block_size - 1) // block_size)]"
  draw:
    dtype: [float8_e4m3fn, float8_e5m2, float4_e2m1fn]
    block_size: [32, 16, 2]
    scale_rounding: [floor, ceil]
  requires: ["rank(x) >= 1", "block_size > 0"]
  shape:
    out: x
    scale: "[*x[:-1], (x[-1] + block_size - 1) // block_size]"
  out_dtype: {out: dtype, scale: float8_e8m0fnu}
  accuracy: exact
  unjudged: {out: quantization.mx_codes_unjudged, scale: quantization.mx_scale_unjudged}
