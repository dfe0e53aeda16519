- op: fft_r2c
  like: fourier_transform
  doc: The Fourier transform of a real tensor; onesided keeps half of the last axis listed.
  args: (Tensor x, int64_t[] axes, str normalization, bool forward, bool onesided)
  dtypes: [float32, float64]
  reference: fft.r2c
  # There is no last axis to halve, or no points to transform.
  unspecified: ["len(axes) == 0", "0 in lengths(x, axes)"]
  shape: replace(x, axes[-1], x[axes[-1]] // 2 + 1) if onesided else x
  out_dtype: complex(x)
  calls:
    aten: _fft_r2c.default via fft_r2c(x, axes, normalization, forward, onesided)
    onnx: DFT via fft(x, axes, normalization, forward, onesided)
    array_api:
      - fft.rfftn(x, axes=axes, norm=normalization) if forward and onesided
      - fft.rfft(x, axis=axes[0], norm=normalization) if forward and onesided and len(axes) == 1
      - fft.ihfft(x, axis=axes[0], norm=normalization) if not forward and onesided and len(axes) == 1
    paddle: fft.rfftn | fft.ihfftn via fft_r2c(x, axes, normalization, forward, onesided)
    jax: numpy.fft.rfftn via fft_r2c(x, axes, normalization, forward, onesided)
