- op: var
  doc: The variance over the given axes, or over all if none is given. If unbiased, it divides by one less than the count.
  args: (Tensor x, int64_t[] axis = {}, bool unbiased = true, bool keepdim = false)
  output: Tensor(out)
  dtypes: [float]
  let:
    count: numel(lengths(x, axis) or x)
  draw:
    axis: distinct_axes(x, 0)
  requires: ["in_rank(x, axis)", "distinct(x, axis)"]
  unspecified: rank(x) == 0 and len(axis) > 0
  shape: reduce(x, axis, keepdim)
  reference: reduction.variance
  accuracy:
    # Welford's update feels the mean's rounding at first order, and two passes at second. E[x*x] - E[x]**2 fails.
    scale: >
      2 * sum((x - sum(x, axis) / count) ** 2, axis) / count + smallest_normal * narrowing / eps
      + abs(sum(x, axis) / count) * sqrt(sum((x - sum(x, axis) / count) ** 2, axis) / count)
      + (sum(x, axis) / count) ** 2 * (eps + count * min(eps, 2 ** -23) / 2)
    length: count
    intermediates: 4 * sum((abs(x - sum(x, axis) / count) + 4 * eps * abs(x)) ** 2, axis) * narrowing
  backward: var_grad
