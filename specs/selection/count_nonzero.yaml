- op: count_nonzero
  like: reduction
  doc: How many elements are not zero. NaN is not zero, and -0 is.
  dtypes: [all]
  inputs: {x: {drawn_by: selection.partly_zero_x}}
  out_dtype: int64
  accuracy: exact
  backward: null
  calls:
    aten:
      - count_nonzero.dim_IntList(x, axis)
      - count_nonzero.default(x, axis[0] if axis else none) if len(axis) < 2
    array_api: count_nonzero(x, axis=axis or none, keepdims=keepdim)
    paddle: count_nonzero(x, axis or none, keepdim)
    jax: numpy.count_nonzero(x, axis or none, keepdim)
