- op: dequantize_mx
  like: quantized
  doc: Each `block_size` elements of the last axis, times their power of two. A NaN scale makes its block NaN.
  args: (Tensor x, Tensor scale, DataType dtype = DataType::FLOAT32, int block_size = 32)
  dtypes: [float8_e4m3fn, float8_e5m2, float4_e2m1fn]
  let:
    blocks: "[*x[:-1], (x[-1] + block_size - 1) // block_size]"
  inputs:
    x: {shape: "[*batch, block_size * (width if width < 4 else (width + block_size - 1) // block_size)]", values: codes}
    scale: {shape: blocks, dtypes: [float8_e8m0fnu], values: codes}
  draw:
    dtype: [float32, bfloat16, float16]
    block_size: [32, 16, 2]
  requires: ["rank(x) >= 1", "block_size > 0", "scale == blocks"]
  shape: x
  out_dtype: dtype
  calls: {onnx: "DequantizeLinear via dequantize_mx(x, scale, dtype, block_size)"}
