- op: fake_quantize
  like: quantized
  doc: >
    x quantised to the integers from quant_min to quant_max, with ties to even, and dequantised again. The scale is
    one number, or one for each place on `axis`. The gradient passes straight through inside the range, and is 0
    outside it. That of the scale is not judged.
  args: (Tensor x, Tensor scale, Tensor zero_point, int axis = 1, int quant_min = -128, int quant_max = 127)
  dtypes: [float32, float16, bfloat16]
  inputs:
    x: "[*dims]"
    scale:
      shape: '[x[axis]] if takes("axis") and rank(x) > 0 and one_of(1, 1, 0) else []'
      dtypes: [float32]
      range: [2 ** -60, 2 ** 60]
      values: scales
    zero_point: {shape: scale, dtypes: [int32], range: [quant_min, quant_max]}
  draw:
    axis: axis_of(x) if rank(x) > 0 else 1
    quant_min: one_of(-128, -127, -8, 0, 0)
    quant_max: one_of(15, 255) if quant_min == 0 else 7 if quant_min == -8 else 127
  requires:
    - quant_min <= quant_max
    - numel(scale) == 1 or scale == [x[axis]]
    - numel(zero_point) == numel(scale)
  unspecified: ["rank(scale) > 1 or rank(zero_point) > 1", "quant_min == quant_max"]
  shape: x
  accuracy: {model: exact, alternatives: quantization.fake_quantize_alternatives}
  backward: fake_quantize_grad
  surrogate: quantization.straight_through
  singular: {x: quantization.rounds_into_the_range, scale: true}
  calls:
    aten: >
      fake_quantize_per_tensor_affine_cachemask.default | fake_quantize_per_channel_affine_cachemask.default
      | _fake_quantize_per_tensor_affine_cachemask_tensor_qparams.default
      via fake_quantize(x, scale, zero_point, axis, quant_min, quant_max)
