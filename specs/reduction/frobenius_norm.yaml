- op: frobenius_norm
  doc: The root of the sum of squared sizes over the given axes, or over all if none is given.
  args: (Tensor x, int64_t[] axis = {}, bool keepdim = false)
  output: Tensor(out)
  dtypes: [float, complex]
  let:
    count: numel(lengths(x, axis) or x)
  draw:
    axis: distinct_axes(x, 0)
  requires: ["in_rank(x, axis)", "distinct(x, axis)"]
  unspecified: rank(x) == 0 and len(axis) > 0
  shape: reduce(x, axis, keepdim)
  reference: reduction.frobenius_norm
  out_dtype: real(x)
  accuracy:
    scale: out
    length: count
    intermediates: sum(abs(x) ** 2, axis) * narrowing
  # The squares underflow; or infinity meets NaN, where hypot and a sum of squares differ.
  unjudged: >
    0 < sum(abs(x) ** 2, axis) < count * smallest_normal * narrowing / eps
    or any(isinf(x), axis) and any(isnan(x), axis)
  backward: frobenius_norm_grad
  singular: out == 0
