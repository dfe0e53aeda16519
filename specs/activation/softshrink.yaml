- op: softshrink
  doc: x moved towards 0 by the threshold, and 0 within it; NaN for NaN.
  args: (Tensor x, float threshold = 0.5)
  output: Tensor(out)
  dtypes: [float]
  elementwise: true
  draw:
    threshold: [0.5, 0, 0.1, 1, 3]
  requires: threshold >= 0
  shape: x
  lod: x
  reference: activation.softshrink
  precise: precise_activation.softshrink
  accuracy:
    model: formula
    # A 16-bit kernel may round the threshold.
    scale: threshold if bits == 16 and abs(x) > threshold * (1 - eps) else 0
  backward: softshrink_grad
  kinks: [x == threshold, x == -threshold]
  # Without a threshold the two kinks meet, and kernels still give the slope between them.
  singular: threshold == 0 and x == 0
  legacy_names: {x: X, out: Out}
