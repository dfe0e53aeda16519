- op: fft_c2c
  like: fourier_transform
  doc: The discrete Fourier transform of a complex tensor, or without forward its inverse.
  args: (Tensor x, int64_t[] axes, str normalization, bool forward)
  reference: fft.c2c
  draw:
    axes: distinct_axes(x, 0)
  # A transform of no points is undefined.
  unspecified: 0 in lengths(x, axes)
  # Over no axes it is a copy, which libraries need not offer.
  may_refuse: len(axes) == 0
  shape: x
  calls:
    aten: _fft_c2c.default via fft_c2c(x, axes, normalization, forward)
    onnx: DFT via fft(x, axes, normalization, forward)
    array_api:
      - fft.fftn(x, axes=axes, norm=normalization) if forward
      - fft.ifftn(x, axes=axes, norm=normalization) if not forward
      - fft.fft(x, axis=axes[0], norm=normalization) if forward and len(axes) == 1
      - fft.ifft(x, axis=axes[0], norm=normalization) if not forward and len(axes) == 1
    paddle:
      - fft.fftn(x, none, axes, normalization) if forward
      - fft.ifftn(x, none, axes, normalization) if not forward
    jax:
      - numpy.fft.fftn(x, none, axes, normalization) if forward
      - numpy.fft.ifftn(x, none, axes, normalization) if not forward
