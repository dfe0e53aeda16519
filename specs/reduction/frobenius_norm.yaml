- op: frobenius_norm
  like: reduction
  doc: The root of the sum of squared sizes over the given axes, or over all if none is given.
  dtypes: [float, complex]
  out_dtype: real(x)
  accuracy:
    scale: out
    length: count
  stored: 2 * abs(out)
  gradient_stored: 0
  unjudged: reduction.norm_unjudged
  # The tip of a cone.
  singular: out == 0
  calls:
    aten: linalg_vector_norm.default(x, 2, axis or all_axes(x), keepdim)
    onnx: ReduceL2(x, axis or none, keepdims=keepdim)
    array_api: linalg.vector_norm(x, axis=axis or none, keepdims=keepdim)
    paddle: ['linalg.norm(x, "fro", axis, keepdim) if len(axis) == 2', "via p_norm(x, 2, axis, keepdim)"]
    jax: numpy.linalg.vector_norm(x, axis=axis or none, keepdims=keepdim)
