- op: logit
  doc: log(x / (1 - x)). A positive eps first holds x between eps and 1 - eps; else it is NaN outside 0 to 1.
  args: (Tensor x, float eps = 0)
  output: Tensor(out)
  dtypes: [float]
  elementwise: true
  draw:
    eps: [0, 0.000001, 0.01, 0.125]
  unspecified: not 0 <= eps < 0.5
  shape: x
  lod: x
  reference: unary.logit
  precise: precise.logit
  accuracy:
    model: formula
    # The quotient is rounded near 1, and so is the bound 1 - eps.
    scale: 1 + (1 / eps if eps > 0 else 0) * (x >= 1 - eps - 2 ** -precision)
  # The bound may round to 1.
  unjudged: 0 < eps < 2 ** -precision and x >= 1
  inplace: (x -> out)
  backward: logit_grad
  kinks: [x == eps, x == 1 - eps]
  legacy_names: {x: X, out: Out}
