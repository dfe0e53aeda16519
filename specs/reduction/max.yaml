- op: max
  doc: The largest element over the given axes, or over all if none is given; NaN if any is NaN.
  aliases: [reduce_max]
  args: (Tensor x, int64_t[] axis = {}, bool keepdim = false)
  output: Tensor(out)
  dtypes: [float, int]
  draw:
    axis: distinct_axes(x, 0)
  requires: ["in_rank(x, axis)", "distinct(x, axis)"]
  unspecified: ["rank(x) == 0 and len(axis) > 0", "0 in (lengths(x, axis) or x)"]
  shape: reduce(x, axis, keepdim)
  reference: reduction.largest
  conventions: {unshared-ties: reduction.largest_unshared}
  accuracy: exact
  backward: max_grad
  kinks: ties(x)
  legacy_names: {x: X, axis: dim, keepdim: keep_dim, out: Out}
