- op: logaddexp
  doc: log(exp(x) + exp(y)), with no overflow on the way.
  args: (Tensor x, Tensor y)
  output: Tensor(out)
  dtypes: [float]
  elementwise: true
  shape: broadcast(x, y)
  reference: binary.logaddexp
  accuracy:
    model: formula
    # The two terms of max(x, y) + log1p(exp(-abs(x - y))), which cancel where out is near 0.
    scale: abs(max(x, y)) + exp(-abs(x - y)) * (1 + min(abs(x - y), largest))
    underflows: true
  backward: logaddexp_grad
  # Kernels take 1 - sigmoid, or exp(x - out) from the rounded output.
  gradient_floor: 1 + min(abs(out), exp(-abs(x - y)) / eps)
