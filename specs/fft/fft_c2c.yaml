- op: fft_c2c
  doc: The discrete Fourier transform of a complex tensor, or without forward its inverse.
  args: (Tensor x, int64_t[] axes, str normalization, bool forward)
  output: Tensor(out)
  dtypes: [complex]
  reference: fft.c2c
  accuracy: {model: fft, axes: axes}
  backward: fft_c2c_grad
  draw:
    axes: distinct_axes(x, 0)
    normalization: [backward, ortho, forward]
  requires: ["in_rank(x, axes)", "distinct(x, axes)"]
  unspecified: 0 in lengths(x, axes)
  may_refuse: len(axes) == 0
  shape: x
  legacy_names: {x: X, out: Out}
