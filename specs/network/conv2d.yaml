- op: conv2d
  like: convolution_nd
  doc: >
    The cross-correlation of input [batch, channels, height, width], padded with zeros at both ends, with filter [out
    channels, channels / groups, height, width], plus bias. If end_paddings is given, it is for the far end of each
    axis, and paddings for the near one.
  args: >
    (Tensor input, Tensor filter, Tensor bias, int[] strides = {1, 1}, int[] paddings = {0, 0},
    int[] dilations = {1, 1}, int groups = 1, int[] end_paddings = {})
  let: {n: 2}
  calls:
    aten:
      - conv2d.default(input, filter, bias, strides, paddings, dilations, groups)
      - convolution.default(input, filter, bias, strides, paddings, dilations, false, ignored([0, 0]), groups)
    paddle_lite: conv2d(Input=input, Filter=filter, strides=strides, paddings=paddings, dilations=dilations, groups=groups)
