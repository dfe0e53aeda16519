- op: max_pool2d_with_index
  like: max_pooling_with_index
  doc: >
    max_pool2d, and where each largest element stands. Of tied elements, any may be named. An index counts the
    elements of its own plane [height, width], or as in ONNX those of the whole tensor, with each plane in row-major
    or column-major order.
  args: >
    (Tensor x, int[] kernel_size, int[] strides, int[] paddings = {0, 0}, bool ceil_mode = false,
    int[] dilations = {1, 1}, int[] end_paddings = {}, bool starts_inside = false, str indexing = "plane")
  let: {n: 2}
  calls:
    aten: >
      max_pool2d_with_indices.default via max_pool_with_index(x, kernel_size, strides, paddings, ceil_mode, dilations,
      starts_inside)
    aten_backward: max_pool2d_with_indices_backward.default
    paddle: nn.functional.max_pool2d via max_pool_with_index(x, kernel_size, strides, paddings, ceil_mode)
