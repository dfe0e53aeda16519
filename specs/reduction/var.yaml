- op: var
  like: reduction
  doc: >
    The variance over the given axes, or over all if none is given.
    If unbiased, the sum of squares is divided by the count less the correction.
  args: (Tensor x, int64_t[] axis = {}, bool unbiased = true, bool keepdim = false, float correction = 1)
  dtypes: [float, complex]
  on_request: [complex]
  let: {divisor: "max(count - (correction if unbiased else 0), 0)"}
  draw: {correction: "one_of(1, 1, 0, 2, 1.5, -1) if unbiased else 1"}
  unspecified:
    # A 0-d tensor has no axis to name.
    - rank(x) == 0 and len(axis) > 0
    - not unbiased and correction != 1
    # torch and NumPy divide by zero here, and the Array API asks for NaN.
    - correction != 1 and (divisor == 0 or count == 0)
  out_dtype: real(x)
  reference: reduction.variance
  accuracy:
    scale: reduction.variance_scale
    length: count
    # The definition's sum of squares, about a mean that is four roundings off.
    intermediates: 4 * sum((abs(x - sum(x, axis) / count) + 4 * eps * abs(x)) ** 2, axis) * narrowing
  stored: 2 * abs(out)
  gradient_stored: stored.variance_grad
  calls:
    aten:
      - var.correction(x, axis or none, correction=int(unbiased), keepdim=keepdim)
      - var.correction(x, axis or none, correction=correction, keepdim=keepdim)
      - var.correction(x, axis or none, keepdim=keepdim)
      - var.dim(x, axis or none, unbiased, keepdim)
    array_api:
      - var(x, axis=axis or none, correction=int(unbiased), keepdims=keepdim)
      - var(x, axis=axis or none, correction=correction, keepdims=keepdim)
    paddle:
      - var(x, axis or none, unbiased=unbiased, keepdim=keepdim)
      - via corrected_var(x, axis, keepdim, correction)
    jax:
      - numpy.var(x, axis or none, ddof=int(unbiased), keepdims=keepdim)
      - numpy.var(x, axis or none, correction=correction, keepdims=keepdim)
