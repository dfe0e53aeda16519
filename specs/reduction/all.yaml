- op: all
  like: reduction
  doc: Whether every element is nonzero, over the given axes, or over all if none is given. NaN is nonzero.
  aliases: [reduce_all]
  dtypes: [all]
  reference: reduction.every
  out_dtype: bool
  accuracy: exact
  legacy_names: {x: X, axis: dim, keepdim: keep_dim, out: Out}
  backward: null
  calls:
    aten: ["all.dims(x, axis or all_axes(x), keepdim)", "all.dim(x, axis[0], keepdim) if len(axis) == 1", all.default]
    array_api: all(x, axis=axis or none, keepdims=keepdim)
    paddle: all(x, axis or none, keepdim)
    jax: numpy.all(x, axis or none, keepdims=keepdim)
    paddle_lite: reduce_all(x, dim=axis, keep_dim=keepdim, reduce_all=not axis)
