- op: max_pool1d
  like: max_pooling
  doc: >
    The largest element of each window of x [batch, channels, length]; NaN if any is NaN. Padding never wins. With
    ceil_mode, a last window may reach past the padding. With starts_inside too, as in torch and ONNX, one that would
    start past the end of x is dropped. If end_paddings is given, it is for the far end of each axis, and paddings for
    the near one.
  args: >
    (Tensor x, int[] kernel_size, int[] strides, int[] paddings = {0}, bool ceil_mode = false, int[] dilations = {1},
    int[] end_paddings = {}, bool starts_inside = false)
  let: {n: 1}
  calls:
    aten_backward: max_pool2d_with_indices_backward.default
