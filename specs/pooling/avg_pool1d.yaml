- op: avg_pool1d
  like: average_pooling
  doc: >
    The mean of each window of x [batch, channels, length]. Padding counts as zeros, or if exclusive not at all. A
    divisor_override other than 0 takes the place of the count. With ceil_mode, a last window may reach past the
    padding. With starts_inside too, as in torch and ONNX, one that would start past the end of x is dropped. If
    end_paddings is given, it is for the far end of each axis, and paddings for the near one.
  args: >
    (Tensor x, int[] kernel_size, int[] strides, int[] paddings = {0}, bool ceil_mode = false, bool exclusive = true,
    int divisor_override = 0, int[] dilations = {1}, int[] end_paddings = {}, bool starts_inside = false)
  let: {n: 1}
  calls:
    aten: avg_pool1d.default via avg_pool(x, kernel_size, strides, paddings, ceil_mode, exclusive, 0, starts_inside)
    aten_backward: avg_pool2d_backward.default
