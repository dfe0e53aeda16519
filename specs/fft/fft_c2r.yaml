- op: fft_c2r
  like: fourier_transform
  doc: The real Fourier transform of a Hermitian tensor, given half of the last axis listed.
  args: (Tensor x, int64_t[] axes, str normalization, bool forward, int64_t last_dim_size = 0)
  reference: fft.c2r
  let:
    bins: x[axes[-1]]
  draw:
    last_dim_size: one_of(0, 2 * bins - 1, 2 * bins - 2, between(1, bins), between(2 * bins, 2 * bins + 5))
  requires: ["in_rank(x, axes)", "distinct(x, axes)", "last_dim_size > 0 or bins >= 2"]
  # There is no last axis to halve, or no points to transform.
  unspecified: ["len(axes) == 0", "0 in lengths(x, axes)", "last_dim_size < 0"]
  shape: replace(x, axes[-1], last_dim_size or 2 * (bins - 1))
  out_dtype: real(x)
  calls:
    aten: _fft_c2r.default via fft_c2r(x, axes, normalization, forward, last_dim_size)
    aten_backward: slice_backward.default
    onnx: DFT via fft_c2r(x, axes, normalization, forward, last_dim_size)
    array_api:
      - fft.irfftn(x, axes=axes, norm=normalization) if not forward
      - fft.irfftn via fft_c2r(x, axes, normalization, last_dim_size) if not forward
      - fft.irfft(x, n=last_dim_size or none, axis=axes[0], norm=normalization) if not forward and len(axes) == 1
      - fft.hfft(x, n=last_dim_size or none, axis=axes[0], norm=normalization) if forward and len(axes) == 1
    paddle: fft.irfftn | fft.hfftn via fft_c2r(x, axes, normalization, forward, last_dim_size)
    jax: numpy.fft.irfftn via fft_c2r(x, axes, normalization, forward, last_dim_size)
