- op: hardtanh
  doc: x, held between min and max; NaN for NaN.
  aliases: [brelu]
  args: (Tensor x, float min = -1, float max = 1)
  output: Tensor(out)
  dtypes: [float]
  elementwise: true
  draw:
    min: [-1, 0, -2.5, -0.125]
    max: [1, 6, 0.5, 24]
  unspecified: not min < max
  shape: x
  lod: x
  reference: activation.hardtanh
  precise: precise_activation.hardtanh
  accuracy: exact
  inplace: (x -> out)
  backward: hardtanh_grad
  kinks: [x == min, x == max]
  legacy_names: {x: X, out: Out}
