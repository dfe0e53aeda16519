- op: multiply
  doc: x * y.
  aliases: [elementwise_mul]
  args: (Tensor x, Tensor y, int axis = -1)
  output: Tensor(out)
  dtypes: [float, int, complex]
  elementwise: true
  shape: broadcast(x, y, axis)
  lod: x
  reference: elementwise.multiply
  accuracy:
    model: arithmetic
    ulps: 4 if is_complex(x) else 2
    intermediates: abs(x) * abs(y) if is_complex(x) else 0
  unjudged: is_complex(x) and (isinf(x) or isinf(y))
  inplace: (x -> out)
  backward: multiply_grad
  legacy_names: {x: X, y: Y, out: Out}
  extra: >
    (bool use_mkldnn = false, str mkldnn_data_type = "float32", bool use_quantizer = false,
    float Scale_x = 1.0f, float Scale_y = 1.0f, float Scale_out = 1.0f)
  kernels: {multiply_raw: axis != -1}
