- op: logit
  like: unary
  doc: log(x / (1 - x)). A positive eps first holds x between eps and 1 - eps; else it is NaN outside 0 to 1.
  args: (Tensor x, float eps = 0)
  draw:
    eps: [0, 0.000001, 0.01, 0.125]
  # The bounds would cross, or lie outside the domain.
  unspecified: not 0 <= eps < 0.5
  precise: precise.logit
  accuracy:
    model: formula
    # The quotient is rounded near 1, and so is the bound 1 - eps.
    scale: 1 + (1 / eps if eps > 0 else 0) * (x >= 1 - eps - 2 ** -precision)
  # 1 - x and the quotient; and the bounds.
  stored: 3 + (max(smallest_normal * (x <= eps), x >= 1 - eps - 2 ** -precision) / eps if eps > 0 else 0)
  gradient_stored: 0
  inplace: (x -> out)
  kinks: [x == eps, x == 1 - eps]
  calls: {aten: "logit.default(x, eps or none)", aten_backward: logit_backward.default,
          paddle: "logit(x, eps or none)", jax: scipy.special.logit}
