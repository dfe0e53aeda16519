- op: divide
  doc: x / y.
  aliases: [elementwise_div]
  args: (Tensor x, Tensor y, int axis = -1)
  output: Tensor(out)
  dtypes: [float, complex]
  framework_dtypes: [int]
  elementwise: true
  shape: broadcast(x, y, axis)
  lod: x
  reference: elementwise.divide
  conventions: {truncating-divide: elementwise.truncating_divide}
  accuracy:
    model: arithmetic
    ulps: 4 if is_complex(x) else 2
  # No standard says what complex division does at the ends of the range, zero and infinity included.
  unjudged: >
    y == 0 if is_integer(x)
    else is_complex(x) and (max(abs(x), abs(y), abs(out)) > largest / 4
    or abs(y) < 4 / largest or 0 < abs(x) < 4 / largest)
  inplace: (x -> out)
  backward: divide_grad
  legacy_names: {x: X, y: Y, out: Out}
  extra: >
    (bool use_mkldnn = false, str mkldnn_data_type = "float32", bool use_quantizer = false,
    float Scale_x = 1.0f, float Scale_y = 1.0f, float Scale_out = 1.0f)
  kernels: {divide_raw: axis != -1}
