- op: any
  doc: Whether some element is nonzero, over the given axes, or over all if none is given. NaN is nonzero.
  aliases: [reduce_any]
  args: (Tensor x, int64_t[] axis = {}, bool keepdim = false)
  output: Tensor(out)
  dtypes: [all]
  draw:
    axis: distinct_axes(x, 0)
  requires: ["in_rank(x, axis)", "distinct(x, axis)"]
  unspecified: rank(x) == 0 and len(axis) > 0
  shape: reduce(x, axis, keepdim)
  reference: reduction.some
  out_dtype: bool
  accuracy: exact
  legacy_names: {x: X, axis: dim, keepdim: keep_dim, out: Out}
