- op: argsort
  doc: The indices that put x in order along an axis. Ties keep their order only if stable. Where NaN goes is open.
  args: (Tensor x, int axis = -1, bool descending = false, bool stable = false)
  output: Tensor(out)
  dtypes: [float, int]
  draw: {axis: axis_of(x)}
  requires: in_rank(x, axis)
  unspecified: rank(x) == 0
  shape: x
  out_dtype: int64
  reference: order.argsort
  accuracy: exact
  unjudged: true
  verify: order.verify_argsort
  legacy_names: {x: X, out: Indices}
