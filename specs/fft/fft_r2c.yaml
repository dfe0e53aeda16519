- op: fft_r2c
  doc: The Fourier transform of a real tensor; onesided keeps half of the last axis listed.
  args: (Tensor x, int64_t[] axes, str normalization, bool forward, bool onesided)
  output: Tensor(out)
  dtypes: [float32, float64]
  reference: fft.r2c
  accuracy: {model: fft, axes: axes}
  backward: fft_r2c_grad
  draw:
    axes: distinct_axes(x)
    normalization: [backward, ortho, forward]
  requires: ["in_rank(x, axes)", "distinct(x, axes)"]
  unspecified: ["len(axes) == 0", "0 in lengths(x, axes)"]
  shape: replace(x, axes[-1], x[axes[-1]] // 2 + 1) if onesided else x
  out_dtype: complex(x)
  legacy_names: {x: X, out: Out}
