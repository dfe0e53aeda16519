- op: add
  doc: x + y.
  aliases: [elementwise_add]
  args: (Tensor x, Tensor y, int axis = -1)
  output: Tensor(out)
  dtypes: [float, int, complex]
  elementwise: true
  shape: broadcast(x, y, axis)
  lod: x
  reference: elementwise.add
  accuracy: {model: arithmetic, componentwise: true}
  inplace: (x -> out)
  backward: add_grad
  legacy_names: {x: X, y: Y, out: Out}
  extra: >
    (bool use_mkldnn = false, str mkldnn_data_type = "float32", bool use_quantizer = false,
    float Scale_x = 1.0f, float Scale_y = 1.0f, float Scale_out = 1.0f)
  kernels: {add_raw: axis != -1}
