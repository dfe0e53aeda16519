- op: conv2d_transpose
  like: transposed_convolution
  doc: >
    Each element of x [batch, channels, height, width] adds its multiple of filter [channels, out channels / groups,
    height, width] to a window of the output, which starts from bias. The paddings are cropped from both ends, and
    output_padding is added to the far one. If end_paddings is given, it is for the far end of each axis, and paddings
    for the near one.
  args: >
    (Tensor x, Tensor filter, Tensor bias, int[] strides = {1, 1}, int[] paddings = {0, 0},
    int[] output_padding = {0, 0}, int groups = 1, int[] dilations = {1, 1}, int[] end_paddings = {})
  let: {n: 2}
  calls:
    aten:
      - conv_transpose2d.input(x, filter, bias, strides, paddings, output_padding, groups, dilations)
      - convolution.default(x, filter, bias, strides, paddings, dilations, true, output_padding, groups)
    paddle_lite: conv2d_transpose via convolve_transposed(x, filter, strides, paddings, groups, dilations)
