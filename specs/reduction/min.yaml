- op: min
  like: reduction
  doc: The smallest element over the given axes, or over all if none is given; NaN if any is NaN.
  aliases: [reduce_min]
  dtypes: [bool, int, float]
  on_request: [bool]
  # A 0-d tensor has no axis to name, and an empty row has no extreme.
  unspecified: ["rank(x) == 0 and len(axis) > 0", "0 in (lengths(x, axis) or x)"]
  reference: reduction.smallest
  conventions: {unshared-ties: reduction.smallest_unshared}
  accuracy: exact
  kinks: ties(x)
  legacy_names: {x: X, axis: dim, keepdim: keep_dim, out: Out}
  calls:
    aten: ["amin.default(x, axis or all_axes(x), keepdim)", "amin.default(x, [], keepdim)", min.default]
    onnx: ReduceMin(x, axis or none, keepdims=keepdim)
    array_api: min(x, axis=axis or none, keepdims=keepdim)
    paddle: min(x, axis or none, keepdim)
    jax: numpy.min(x, axis or none, keepdims=keepdim)
    paddle_lite: reduce_min(x, dim=axis, keep_dim=keepdim, reduce_all=not axis)
