- op: p_norm
  like: reduction
  doc: >
    sum(abs(x) ** porder) ** (1 / porder) over the given axes, or over all if none is given.
    An order of inf gives the largest size, -inf the smallest, and 0 the number of elements that are not zero.
  args: (Tensor x, float porder = 2, int64_t[] axis = {}, bool keepdim = false)
  dtypes: [float, complex]
  on_request: [complex]
  out_dtype: real(x)
  let:
    is_power: porder not in [0, 1, inf, -inf]
  draw:
    porder: [2, 1, 3, 1.5, 0.5, 0, inf, -inf]
  # A 0-d tensor has no axis to name, and an empty row has no extreme.
  unspecified: ["rank(x) == 0 and len(axis) > 0", "abs(porder) == inf and count == 0"]
  accuracy:
    # The rounding of 1 / porder is magnified by log(out).
    scale: out * (1 + (abs(log(out)) * min(1, 2 ** -23 / eps) if is_power and porder != 2 else 0))
    length: count
  stored: 2 * abs(out)
  gradient_stored: stored.p_norm_grad
  unjudged: reduction.norm_unjudged
  kinks: [x == 0, ties(x)]
  singular: reduction.p_norm_singular
  calls:
    aten: linalg_vector_norm.default(x, porder, axis or none, keepdim)
    onnx:
      - ReduceL1(x, axis or none, keepdims=keepdim) if porder == 1
      - ReduceL2(x, axis or none, keepdims=keepdim) if porder == 2
    array_api: linalg.vector_norm(x, axis=axis or none, keepdims=keepdim, ord=porder)
    paddle: linalg.norm | linalg.vector_norm via p_norm(x, porder, axis, keepdim)
    jax: numpy.linalg.vector_norm(x, axis=axis or none, keepdims=keepdim, ord=porder)
    paddle_lite:
      - p_norm(x, porder=porder, axis=axis[0], keepdim=keepdim, asvector=false, epsilon=0.0) if len(axis) == 1
      - p_norm(x, porder=porder, axis=0, keepdim=keepdim, asvector=true, epsilon=0.0) if not axis
