- op: p_norm
  doc: >
    sum(abs(x) ** porder) ** (1 / porder) over the given axes, or over all if none is given.
    An order of inf gives the largest size, -inf the smallest, and 0 the number of elements that are not zero.
  args: (Tensor x, float porder = 2, int64_t[] axis = {}, bool keepdim = false)
  output: Tensor(out)
  dtypes: [float]
  let:
    count: numel(lengths(x, axis) or x)
    is_power: porder not in [0, 1, inf, -inf]
  draw:
    axis: distinct_axes(x, 0)
    porder: [2, 1, 3, 1.5, 0.5, 0, inf, -inf]
  requires: ["in_rank(x, axis)", "distinct(x, axis)"]
  unspecified: ["rank(x) == 0 and len(axis) > 0", "abs(porder) == inf and count == 0"]
  shape: reduce(x, axis, keepdim)
  reference: reduction.p_norm
  accuracy:
    # The rounding of 1 / porder is magnified by log(out).
    scale: out * (1 + (abs(log(out)) * min(1, 2 ** -23 / eps) if is_power and porder != 2 else 0))
    length: count
    intermediates: sum(abs(x) ** porder, axis) * narrowing if is_power or porder == 1 else 0
  # The powers underflow; or infinity meets NaN, where hypot and a sum of squares differ.
  unjudged: >
    is_power and (0 < sum(abs(x) ** porder, axis) < count * smallest_normal * narrowing / eps
    or any(isinf(x), axis) and any(isnan(x), axis))
  backward: p_norm_grad
  kinks: [x == 0, ties(x)]
  singular: porder != 1 and any(out == 0) or porder < 1 and any(x == 0)
