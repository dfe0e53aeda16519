- op: logsigmoid
  doc: log(sigmoid(x)).
  aliases: [log_sigmoid]
  args: (Tensor x)
  output: Tensor(out)
  dtypes: [float]
  elementwise: true
  shape: x
  lod: x
  reference: activation.logsigmoid
  precise: precise_activation.logsigmoid
  accuracy:
    model: formula
    scale: abs(out) * max(x, 0)
    underflows: true
  backward: logsigmoid_grad
  # Kernels take 1 - sigmoid, or exp(out - x) from the rounded output.
  gradient_floor: 1 + min(abs(out), exp(-abs(x)) / eps)
  legacy_names: {x: X, out: Out}
