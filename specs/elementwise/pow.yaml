- op: pow
  doc: x to the power y.
  aliases: [elementwise_pow]
  args: (Tensor x, Tensor y, int axis = -1)
  output: Tensor(out)
  dtypes: [float, int, complex]
  elementwise: true
  shape: broadcast(x, y, axis)
  lod: x
  reference: elementwise.pow
  registry_name: elementwise_pow
  accuracy:
    model: function
    # A complex power is defined as the formula exp(y * log(x)), and has that formula's conditioning.
    scale: abs(out) * abs(y) * (1 + abs(log(x))) if is_complex(x) else 0
  unjudged: >
    y < 0 if is_integer(x)
    else (x == 0 or not isfinite(x) or not isfinite(y) or not abs(out) < largest
          or abs(x) > largest / 4
          or eps * abs(y) * (1 + abs(log(x))) > 2 ** -8) if is_complex(x)
    else x == -inf and y == 0.5
  inplace: (x -> out)
  backward: pow_grad
  singular:
    # x ** y jumps at (0, 0), unless the exponent is a constant.
    x: x == 0 and y == 0 and 'y' not in scalars
    # A negative base has real powers only at whole exponents.
    y: x == 0 and y == 0 or not is_complex(x) and x < 0
  legacy_names: {x: X, y: Y, out: Out}
  extra: >
    (bool use_mkldnn = false, str mkldnn_data_type = "float32", bool use_quantizer = false,
    float Scale_x = 1.0f, float Scale_y = 1.0f, float Scale_out = 1.0f)
  versions:
    - add: {Scale_y: 1.0}
  kernels: {pow_raw: axis != -1}
