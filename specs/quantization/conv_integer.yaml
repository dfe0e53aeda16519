- op: conv_integer
  like: integer_convolution
  doc: >
    `conv2d` of input - input_zero_point with filter - filter_zero_point in int32, for 8-bit integers. The filter has
    one zero point, or one for each output channel.
  args: >
    (Tensor input, Tensor filter, Tensor input_zero_point, Tensor filter_zero_point, int[] strides = {1, 1},
    int[] paddings = {0, 0}, int[] dilations = {1, 1}, int groups = 1)
  optional: input_zero_point, filter_zero_point
  let:
    singles: "[input_zero_point]"
    by_channel: "[filter_zero_point]"
  inputs:
    filter_zero_point: {shape: "one_of([], filter[:1])"}
  out_dtype: int32
  calls:
    onnx: >
      ConvInteger(input, filter, input_zero_point, filter_zero_point, strides=strides, pads=paddings * 2,
      dilations=dilations, group=groups)
