- op: gammaincc
  like: binary
  doc: The regularised upper incomplete gamma function Q(x, y), of the parameter x and the lower limit y.
  inputs:
    x: {range: [0, inf]}
    y: {range: [0, inf]}
  precise: precise.gammaincc
  accuracy:
    model: formula
    # The smaller of Q and 1 - Q has the factor exp(x log(y) - y - lgamma(x)). For a small y, Q is taken as 1 - P.
    scale: min(out, 1 - out) * (x * abs(log(y)) + y + abs(lgamma(x))) + (y < x + 1)
    underflows: true
  stored: 2 * abs(out)
  gradient_stored: stored.gammaincc_grad
  # It has no limit there.
  unjudged: x == y and (x == 0 or isinf(x))
  singular:
    # It has no closed form, so a kernel file need not give it.
    x: true
    # For a large x the function is a step, narrower than those of a numerical derivative.
    y: y == 0 or x > 2 ** 16
  gradient_floor: binary.gammaincc_gradient_floor
  calls: {aten: [via gammaincc, igammac.default], paddle: gammaincc, jax: scipy.special.gammaincc}
