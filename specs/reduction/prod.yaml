- op: prod
  like: reduction
  doc: The product over the given axes, or over all if none is given. Integers multiply to int64.
  aliases: [reduce_prod]
  dtypes: [all]
  on_request: [bool]
  inputs:
    x: {drawn_by: reduction.with_moderate_product}
  reference: reduction.product
  out_dtype: int64 if is_integer(x) else x
  accuracy: {scale: abs(out), length: count, underflows: true}
  stored: 2 * abs(out)
  gradient_stored: 0
  unjudged: reduction.product_unjudged
  legacy_names: {x: X, axis: dim, keepdim: keep_dim, out: Out}
  calls:
    aten: ["prod.dim_int(x, axis[0], keepdim) if len(axis) == 1", "via prod(x, axis, keepdim)", prod.default]
    onnx: ReduceProd(x, axis or none, keepdims=keepdim)
    array_api: prod(x, axis=axis or none, keepdims=keepdim)
    paddle: prod(x, axis or none, keepdim)
    jax: numpy.prod(x, axis or none, keepdims=keepdim)
    paddle_lite: reduce_prod(x, dim=axis, keep_dim=keepdim, reduce_all=not axis)
