- op: mean
  doc: The mean over the given axes, or over all if none is given. That of no elements is NaN.
  aliases: [reduce_mean]
  args: (Tensor x, int64_t[] axis = {}, bool keepdim = false)
  output: Tensor(out)
  dtypes: [float, complex]
  let:
    count: numel(lengths(x, axis) or x)
  draw:
    axis: distinct_axes(x, 0)
  requires: ["in_rank(x, axis)", "distinct(x, axis)"]
  unspecified: rank(x) == 0 and len(axis) > 0
  shape: reduce(x, axis, keepdim)
  reference: reduction.mean
  conventions: {empty-mean-is-zero: reduction.mean_or_zero}
  accuracy: {model: sum, length: count}
  # The sum overflows before it is divided.
  unjudged: sum(abs(x) if isfinite(x) else 0, axis) * narrowing > largest * (1 - 4 * eps)
  backward: mean_grad
  legacy_names: {x: X, axis: dim, keepdim: keep_dim, out: Out}
