- op: foreach_norm
  like: foreach
  doc: The p_norm of all elements of each member of x, as gradient clipping takes it. Each result is 0-d.
  args: (Tensor[] x, float porder = 2)
  draw:
    porder: [2, 2, 1, inf, 3]
  # An empty member has no extreme. Orders below 1 are no norms, and are left to p_norm.
  unspecified: ["porder == inf and any(0 in one for one in x)", "porder < 1"]
  shape: "[[] for one in x]"
  accuracy:
    # The rounding of 1 / porder is magnified by log(out).
    scale: out * (1 + (0 if porder in [1, 2, inf] else abs(log(out))))
    length: max(numel(one) for one in x)
  stored: 2 * out
  gradient_stored: optimizer.norm_grad_stored
  # Where infinity meets NaN: hypot gives infinity there, and a sum of squares NaN.
  unjudged: porder not in [1, inf] and any(isinf(x)) and any(isnan(x))
  # The tip of a cone, and its edges.
  singular: out == 0 or (porder == 1 and x == 0) or (porder == inf and sum(abs(x) >= out * (1 - 4 * eps)) > 1)
  inplace: null
  calls: {aten: "_foreach_norm.Scalar(x, porder)"}
