- op: conv3d
  like: convolution_nd
  doc: >
    The cross-correlation of input [batch, channels, depth, height, width], padded with zeros at both ends, with
    filter [out channels, channels / groups, depth, height, width], plus bias. If end_paddings is given, it is for the
    far end of each axis, and paddings for the near one.
  args: >
    (Tensor input, Tensor filter, Tensor bias, int[] strides = {1, 1, 1}, int[] paddings = {0, 0, 0}, int groups = 1,
    int[] dilations = {1, 1, 1}, int[] end_paddings = {})
  let: {n: 3}
  calls:
    aten:
      - conv3d.default(input, filter, bias, strides, paddings, dilations, groups)
      - convolution.default(input, filter, bias, strides, paddings, dilations, false, ignored([0, 0, 0]), groups)
