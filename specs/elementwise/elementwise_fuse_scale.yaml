- op: elementwise_fuse_scale
  like: binary
  doc: scale * op(x, y) + bias, which Paddle-Lite's elementwise ops compute when fuse_scale is set.
  args: (Tensor x, Tensor y, str op = "add", int axis = -1, float scale = 1, float bias = 0)
  draw:
    op: [add, sub, mul, div, min, max]
  shape: broadcast(x, y, axis)
  lod: x
  reference: elementwise.fuse_scale
  accuracy:
    model: formula
    # The last term is the rounding of op(x, y) where that is subnormal.
    scale: abs(out - bias) + abs(bias) + abs(scale) * smallest_normal
    # The steps of the documented formula.
    intermediates:
      - out - bias
      - x + y if op == "add" else x - y if op == "sub" else x * y if op == "mul" else x / y if op == "div" else 0
  stored: 3 * abs(out - bias) + abs(bias) + abs(scale) * smallest_normal
  legacy_names: {x: X, y: Y, out: Out}
  backward: null
