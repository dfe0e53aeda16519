- op: logaddexp
  like: binary
  doc: log(exp(x) + exp(y)), with no overflow on the way.
  precise: precise.logaddexp
  accuracy:
    model: formula
    # The two terms of max(x, y) + log1p(exp(-abs(x - y))), which cancel where out is near 0.
    scale: abs(max(x, y)) + exp(-abs(x - y)) * (1 + min(abs(x - y), largest))
    underflows: true
  # The difference, its exponential, and the logarithm of 1 more.
  stored: exp(-abs(x - y)) * (2 + min(abs(x - y), largest))
  gradient_stored: stored.logaddexp_grad
  # Kernels take 1 - sigmoid, or exp(x - out) from the rounded output. For a large one that loses every digit.
  gradient_floor: 1 + min(abs(out), exp(-abs(x - y)) / eps, 64)
  calls: {aten: logaddexp.default, array_api: logaddexp, paddle: logaddexp, jax: numpy.logaddexp}
