- op: remainder
  doc: x - y * floor(x / y), which has the sign of y.
  aliases: [elementwise_mod]
  args: (Tensor x, Tensor y, int axis = -1)
  output: Tensor(out)
  dtypes: [float, int]
  elementwise: true
  shape: broadcast(x, y, axis)
  lod: x
  reference: elementwise.remainder
  conventions: {c-fmod: elementwise.fmod}
  accuracy: arithmetic
  unjudged: is_integer(x) and y == 0
  inplace: (x -> out)
  backward: remainder_grad
  # Past this quotient the jumps lie closer together than any step of a numerical derivative;
  # a quotient that underflows is within an ulp of the jump at zero.
  singular: abs(x / y) > 2 ** (20 if order == 1 else 10) or abs(x / y) < smallest_normal
  legacy_names: {x: X, y: Y, out: Out}
  extra: >
    (bool use_mkldnn = false, str mkldnn_data_type = "float32", bool use_quantizer = false,
    float Scale_x = 1.0f, float Scale_y = 1.0f, float Scale_out = 1.0f)
  versions:
    - add: {Scale_y: 1.0}
  kernels: {remainder_raw: axis != -1}
