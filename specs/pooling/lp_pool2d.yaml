- op: lp_pool2d
  like: norm_pooling
  doc: >
    sum(abs(x) ** norm_type) ** (1 / norm_type) over each window of x [batch, channels, height, width]. With
    ceil_mode, a last window may reach past the padding. With starts_inside too, as in torch and ONNX, one that would
    start past the end of x is dropped. If end_paddings is given, it is for the far end of each axis, and paddings for
    the near one.
  args: >
    (Tensor x, int[] kernel_size, int[] strides, int[] paddings = {0, 0}, bool ceil_mode = false, float norm_type = 2,
    int[] dilations = {1, 1}, int[] end_paddings = {}, bool starts_inside = false)
  let: {n: 2}
  calls:
    # These take no absolute value, so only an even order is this op.
    aten: via lp_pool(x, kernel_size, strides, norm_type) if norm_type % 2 == 0
    aten_backward: [avg_pool2d_backward.default, threshold_backward.default]
    paddle: nn.functional.lp_pool2d via lp_pool(x, kernel_size, strides, paddings, ceil_mode, norm_type) if norm_type % 2 == 0
