- op: clip
  doc: x, held between min and max; NaN for NaN. A bound that is left out holds nothing back.
  args: (Tensor x, Scalar min = -INFINITY, Scalar max = INFINITY)
  output: Tensor(out)
  dtypes: [float, int]
  # Many kernels are written for floats alone.
  on_request: [int]
  elementwise: true
  unspecified: not min <= max
  shape: x
  lod: x
  reference: binary.clip
  conventions: {finite-default-bounds: binary.clip_to_finite}
  accuracy: exact
  inplace: (x -> out)
  backward: clip_grad
  kinks: [x == min, x == max]
  # Where the two kinks meet, kernels still give the slope between them.
  singular: min == max and abs(x - min) <= eps * abs(min)
  legacy_names: {x: X, out: Out}
