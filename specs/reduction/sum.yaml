- op: sum
  like: reduction
  doc: The sum over the given axes, or over all if none is given. Integers and booleans sum to int64.
  aliases: [reduce_sum]
  dtypes: [all]
  out_dtype: int64 if is_integer(x) else x
  reference: reduction.total
  accuracy:
    model: sum
    length: count
    componentwise: true
  stored: 0
  gradient_stored: 0
  legacy_names: {x: X, axis: dim, keepdim: keep_dim, out: Out}
  extra: (bool use_mkldnn = false)
  calls:
    aten: ["sum.dim_IntList(x, axis, keepdim)", sum.default]
    onnx: ["ReduceSum(x, axis or none, keepdims=keepdim)", "ReduceSum(x, axis, keepdims=keepdim)"]
    array_api: sum(x, axis=axis or none, keepdims=keepdim)
    paddle: sum(x, given(axis), keepdim=keepdim)
    jax: numpy.sum(x, axis or none, keepdims=keepdim)
    paddle_lite: reduce_sum(x, dim=axis, keep_dim=keepdim, reduce_all=not axis)
