- op: qlinear_conv
  like: integer_convolution
  doc: >
    `conv2d` of the dequantised input and filter, quantised as by `quantize_linear` with ties to even. The filter has
    one scale and zero point, or one for each output channel. The bias is in units of the first two scales' product.
  args: >
    (Tensor input, Tensor input_scale, Tensor input_zero_point, Tensor filter, Tensor filter_scale,
    Tensor filter_zero_point, Tensor out_scale, Tensor out_zero_point, Tensor bias, int[] strides = {1, 1},
    int[] paddings = {0, 0}, int[] dilations = {1, 1}, int groups = 1)
  optional: bias
  let:
    singles: "[input_scale, input_zero_point, out_scale, out_zero_point]"
    by_channel: "[filter_scale, filter_zero_point, bias]"
  inputs:
    input_scale: {shape: "[]", dtypes: [float32], values: small-scales}
    filter_scale: {shape: "one_of([], filter[:1])", dtypes: [float32], values: small-scales}
    filter_zero_point: {shape: filter_scale}
    out_scale:
      shape: "[]"
      dtypes: [float32]
      range: [2 ** -60, 2 ** 60]
      values: scales
      drawn_by: quantized_products.qlinear_conv_scale
    out_zero_point: {shape: "[]", dtype_of: input, values: zero-points}
    bias: {shape: "filter[:1]", dtypes: [int32], values: codes}
  accuracy: {model: exact, alternatives: quantized_products.qlinear_conv_answers}
  calls:
    onnx: >
      QLinearConv(input, input_scale, input_zero_point, filter, filter_scale, filter_zero_point, out_scale,
      out_zero_point, bias, strides=strides, pads=paddings * 2, dilations=dilations, group=groups)
