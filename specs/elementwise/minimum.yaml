- op: minimum
  doc: The smaller of x and y; NaN if either is NaN.
  aliases: [elementwise_min]
  args: (Tensor x, Tensor y, int axis = -1)
  output: Tensor(out)
  dtypes: [float, int]
  elementwise: true
  shape: broadcast(x, y, axis)
  lod: x
  reference: elementwise.minimum
  accuracy: exact
  backward: minimum_grad
  kinks: x == y
  legacy_names: {x: X, y: Y, out: Out}
  extra: >
    (bool use_mkldnn = false, str mkldnn_data_type = "float32", bool use_quantizer = false,
    str x_data_format = "", str y_data_format = "",
    float Scale_x = 1.0f, float Scale_y = 1.0f, float Scale_out = 1.0f)
  versions:
    - add: {Scale_y: 1.0}
  kernels: {minimum_raw: axis != -1}
