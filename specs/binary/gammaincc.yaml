- op: gammaincc
  doc: The regularised upper incomplete gamma function Q(x, y), of the parameter x and the lower limit y.
  args: (Tensor x, Tensor y)
  output: Tensor(out)
  dtypes: [float]
  elementwise: true
  inputs:
    x: {range: [0, inf]}
    y: {range: [0, inf]}
  shape: broadcast(x, y)
  reference: binary.gammaincc
  precise: precise.gammaincc
  accuracy:
    model: formula
    # The smaller of Q and 1 - Q has the factor exp(x log(y) - y - lgamma(x)). For a small y, Q is taken as 1 - P.
    scale: min(out, 1 - out) * (x * abs(log(y)) + y + abs(lgamma(x))) + (y < x + 1)
    intermediates: ["x * log(x) if x > 1 else 0", "x * log(y) if y > 0 else 0"]
    underflows: true
  unjudged: x == 0 or isinf(x) and isinf(y)
  backward: gammaincc_grad
  singular:
    # It has no closed form, and neither Paddle nor torch has it.
    x: true
    # For a large x the function is a step, narrower than those of a numerical derivative.
    y: y == 0 or x > 2 ** 16
  gradient_floor: >
    exp((x - 1) * log(y) - y - lgamma(x)) * ((x + 1) * abs(log(y)) + y + abs(lgamma(x)))
    * (1 + abs(x - 1) / y) ** (order - 1)
