- op: dequantize_packed
  like: quantized
  doc: The values of a tensor in one of GGUF's block formats. The last axis of x is the bytes of a row's blocks.
  args: (Tensor x, str format = "q4_0", DataType dtype = DataType::FLOAT32)
  dtypes: [uint8]
  reference: packing.dequantize_packed
  let:
    formats: '["q4_0", "q4_1", "q5_0", "q5_1", "q8_0", "iq4_nl", "mxfp4", "q2_k", "q3_k", "q4_k", "q5_k", "q6_k", "iq4_xs"]'
    size: sum(n for one, n in zip(formats, [18, 20, 22, 24, 34, 18, 17, 84, 110, 144, 176, 210, 136]) if one == format)
  inputs:
    x: {shape: "[*batch, size * (blocks if blocks < 4 else blocks // 32 + 1)]", values: codes}
  draw:
    format: [q4_0, q4_1, q5_0, q5_1, q8_0, iq4_nl, mxfp4, q2_k, q3_k, q4_k, q5_k, q6_k, iq4_xs]
    dtype: [float32, float16, bfloat16]
  requires: rank(x) >= 1 and x[-1] % size == 0
  shape: "[*x[:-1], x[-1] // size * (32 if size < 64 else 256)]"
  out_dtype: dtype
  # Every product is exact in float32, so only the sum with a minimum is rounded.
  accuracy: arithmetic
  calls: {onnx: "DequantizePacked via dequantize_packed(x, format, dtype)"}
