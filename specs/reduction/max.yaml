- op: max
  like: reduction
  doc: The largest element over the given axes, or over all if none is given; NaN if any is NaN.
  aliases: [reduce_max]
  dtypes: [bool, int, float]
  on_request: [bool]
  # A 0-d tensor has no axis to name, and an empty row has no extreme.
  unspecified: ["rank(x) == 0 and len(axis) > 0", "0 in (lengths(x, axis) or x)"]
  reference: reduction.largest
  conventions: {unshared-ties: reduction.largest_unshared}
  accuracy: exact
  kinks: ties(x)
  legacy_names: {x: X, axis: dim, keepdim: keep_dim, out: Out}
  calls:
    aten: ["amax.default(x, axis or all_axes(x), keepdim)", "amax.default(x, [], keepdim)", max.default]
    onnx: ReduceMax(x, axis or none, keepdims=keepdim)
    array_api: max(x, axis=axis or none, keepdims=keepdim)
    paddle: max(x, axis or none, keepdim)
    jax: numpy.max(x, axis or none, keepdims=keepdim)
    paddle_lite: reduce_max(x, dim=axis, keep_dim=keepdim, reduce_all=not axis)
