- op: dequantize_linear
  like: linear_quantization
  doc: >
    (x - zero_point) * scale. The scale is one number, one for each place on `axis`, or one for each `block_size`
    places on it.
  args: (Tensor x, Tensor scale, Tensor zero_point, DataType dtype = DataType::FLOAT32, int axis = 1, int block_size = 0)
  dtypes: [int8, uint8, int16, uint16, int32, float8, 4bit]
  inputs:
    x: {values: codes}
    zero_point: {dtype_of: x}
  draw:
    dtype: [float32, float16, bfloat16]
  accuracy: arithmetic
  calls:
    aten: dequantize.self via dequantize_linear(x, scale, zero_point, axis)
    onnx: DequantizeLinear via dequantize_linear(x, scale, zero_point, dtype, axis, block_size)
