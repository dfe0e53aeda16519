- op: any
  like: reduction
  doc: Whether some element is nonzero, over the given axes, or over all if none is given. NaN is nonzero.
  aliases: [reduce_any]
  dtypes: [all]
  reference: reduction.some
  out_dtype: bool
  accuracy: exact
  legacy_names: {x: X, axis: dim, keepdim: keep_dim, out: Out}
  backward: null
  calls:
    aten: ["any.dims(x, axis or all_axes(x), keepdim)", "any.dim(x, axis[0], keepdim) if len(axis) == 1", any.default]
    array_api: any(x, axis=axis or none, keepdims=keepdim)
    paddle: any(x, axis or none, keepdim)
    jax: numpy.any(x, axis or none, keepdims=keepdim)
    paddle_lite: reduce_any(x, dim=axis, keep_dim=keepdim, reduce_all=not axis)
