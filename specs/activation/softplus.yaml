- op: softplus
  doc: log(1 + exp(beta * x)) / beta, and x where beta * x is above the threshold.
  args: (Tensor x, float beta = 1, float threshold = 20)
  output: Tensor(out)
  dtypes: [float]
  elementwise: true
  draw:
    beta: [1, 2, 0.5, 1.7, 10]
    threshold: [20, 15, 5, 1]
  unspecified: beta <= 0
  shape: x
  lod: x
  reference: activation.softplus
  precise: precise_activation.softplus
  accuracy:
    model: formula
    # Above 20 the threshold only guards against overflow, so the function without it is right too.
    # Where the exponential underflows, the result is lost with it.
    scale: >
      exp(-beta * x) / (beta * eps) if beta * x > 20
      else out * (1 / eps if exp(beta * x) < smallest_normal else 1 - min(beta * x, 0))
    underflows: true
  # The rounding of the product decides the side of the jump.
  unjudged: abs(beta * x - threshold) <= eps * abs(threshold)
  backward: softplus_grad
  # Kernels take 1 - exp(-out), or exp(x - out), from the rounded output.
  gradient_floor: >
    beta ** (order - 1) * (1 + min(inf if beta * x > 20 else beta * out, exp(-abs(beta * x)) / eps))
  legacy_names: {x: X, out: Out}
