- op: floor_divide
  doc: The largest whole number that is at most x / y.
  aliases: [elementwise_floordiv]
  args: (Tensor x, Tensor y, int axis = -1)
  output: Tensor(out)
  dtypes: [float, int]
  elementwise: true
  shape: broadcast(x, y, axis)
  lod: x
  reference: elementwise.floor_divide
  accuracy:
    model: arithmetic
    ulps: 0 if (representable(out) if bits == 16 else abs(out) < 2 ** (precision - 2)) else 2
  unjudged: is_integer(x) and y == 0
  inplace: (x -> out)
  legacy_names: {x: X, y: Y, out: Out}
  extra: >
    (bool use_mkldnn = false, str mkldnn_data_type = "float32", bool use_quantizer = false,
    float Scale_x = 1.0f, float Scale_y = 1.0f, float Scale_out = 1.0f)
  versions:
    - add: {Scale_y: 1.0}
  kernels: {floor_divide_raw: axis != -1}
