- op: elu
  doc: x where it is positive, else alpha * (exp(x) - 1).
  args: (Tensor x, float alpha = 1)
  output: Tensor(out)
  dtypes: [float]
  elementwise: true
  draw:
    alpha: [1, 0.1, 0.5, 2, 0]
  shape: x
  lod: x
  reference: activation.elu
  precise: precise_activation.elu
  accuracy: function
  inplace: (x -> out)
  backward: elu_grad
  kinks: x == 0
  singular: order == 2 and x == 0
  # Kernels take the slope from the rounded output, as out + alpha.
  gradient_floor: abs(alpha) if x <= 0 else 0
  legacy_names: {x: X, out: Out}
