- op: fmax
  doc: The larger of x and y; where one is NaN, the other.
  aliases: [elementwise_fmax]
  args: (Tensor x, Tensor y)
  output: Tensor(out)
  dtypes: [float, int]
  elementwise: true
  shape: broadcast(x, y)
  lod: x
  reference: elementwise.fmax
  accuracy: exact
  backward: fmax_grad
  kinks: x == y
  legacy_names: {x: X, y: Y, out: Out}
  extra: >
    (bool use_mkldnn = false, str mkldnn_data_type = "float32", bool use_quantizer = false,
    float Scale_x = 1.0f, float Scale_y = 1.0f, float Scale_out = 1.0f)
