- op: mean
  like: reduction
  doc: The mean over the given axes, or over all if none is given. That of no elements is NaN.
  aliases: [reduce_mean]
  dtypes: [float, complex]
  conventions: {empty-mean-is-zero: reduction.mean_or_zero}
  accuracy: {model: sum, length: count}
  # The sum, and 1 over the count.
  stored: 2 * abs(out)
  gradient_stored: 0
  # The sum overflows before it is divided.
  unjudged: sum(abs(x) if isfinite(x) else 0, axis) * narrowing > largest * (1 - 4 * eps)
  legacy_names: {x: X, axis: dim, keepdim: keep_dim, out: Out}
  calls:
    aten: ["mean.dim(x, axis or all_axes(x), keepdim)", mean.default]
    onnx: ReduceMean(x, axis or none, keepdims=keepdim)
    array_api: mean(x, axis=axis or none, keepdims=keepdim)
    paddle: mean(x, axis or none, keepdim)
    jax: numpy.mean(x, axis or none, keepdims=keepdim)
    paddle_lite: reduce_mean(x, dim=axis, keep_dim=keepdim, reduce_all=not axis)
