- op: quantize_linear
  like: linear_quantization
  doc: >
    x / scale rounded to dtype, plus the zero point, and held to the dtype's range. The scale is one number, one for
    each place on `axis`, or one for each `block_size` places on it. Without `saturate`, a float8 result past the
    range is infinity or NaN. With `zero_point_first` the sum is rounded, as in torch, which moves ties.
  args: >
    (Tensor x, Tensor scale, Tensor zero_point, DataType dtype = DataType::INT8, int axis = 1, int block_size = 0,
    str rounding = "half_to_even", bool saturate = true, bool zero_point_first = false)
  dtypes: [float32, float16, bfloat16]
  inputs:
    scale: {range: [2 ** -60, 2 ** 60]}
    zero_point: {dtype_of: dtype}
  draw:
    dtype: [int8, uint8, int16, uint16, int4, uint4, float8_e4m3fn, float8_e5m2, float8_e4m3fnuz, float8_e5m2fnuz,
            float4_e2m1fn]
    rounding: [half_to_even, half_away_from_zero, half_up, towards_zero]
  accuracy: {model: exact, alternatives: quantization.quantize_linear_alternatives}
  # Neither an integer nor a float4 can be NaN.
  unjudged: isnan(x) and "float8" not in dtype
  calls:
    aten: >
      quantize_per_tensor.default | quantize_per_channel.default
      via quantize_linear(x, scale, zero_point, dtype, axis) if zero_point_first or zero_point is none
    onnx: QuantizeLinear via quantize_linear(x, scale, zero_point, dtype, axis, block_size, saturate)
