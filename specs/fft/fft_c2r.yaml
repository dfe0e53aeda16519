- op: fft_c2r
  doc: The real Fourier transform of a Hermitian tensor, given half of the last axis listed.
  args: (Tensor x, int64_t[] axes, str normalization, bool forward, int64_t last_dim_size = 0)
  output: Tensor(out)
  dtypes: [complex]
  reference: fft.c2r
  accuracy: {model: fft, axes: axes}
  backward: fft_c2r_grad
  let:
    bins: x[axes[-1]]
  draw:
    axes: distinct_axes(x)
    normalization: [backward, ortho, forward]
    last_dim_size: one_of(0, 2 * bins - 1, 2 * bins - 2, between(1, bins), between(2 * bins, 2 * bins + 5))
  requires: ["in_rank(x, axes)", "distinct(x, axes)", "last_dim_size > 0 or bins >= 2"]
  unspecified: ["len(axes) == 0", "0 in lengths(x, axes)", "last_dim_size < 0"]
  shape: replace(x, axes[-1], last_dim_size or 2 * (bins - 1))
  out_dtype: real(x)
  legacy_names: {x: X, out: Out}
