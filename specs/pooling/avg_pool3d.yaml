- op: avg_pool3d
  like: average_pooling
  doc: >
    The mean of each window of x [batch, channels, depth, height, width]. Padding counts as zeros, or if exclusive not
    at all. A divisor_override other than 0 takes the place of the count. With ceil_mode, a last window may reach past
    the padding. With starts_inside too, as in torch and ONNX, one that would start past the end of x is dropped. If
    end_paddings is given, it is for the far end of each axis, and paddings for the near one.
  args: >
    (Tensor x, int[] kernel_size, int[] strides, int[] paddings = {0, 0, 0}, bool ceil_mode = false,
    bool exclusive = true, int divisor_override = 0, int[] dilations = {1, 1, 1}, int[] end_paddings = {},
    bool starts_inside = false)
  let: {n: 3}
  calls:
    aten_backward: avg_pool3d_backward.default
