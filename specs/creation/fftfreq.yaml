- op: fftfreq
  like: frequencies
  doc: The frequency of each bin of a Fourier transform of n samples that lie d apart. The negative ones come last.
  shape: "[n]"
  calls:
    aten: fft_fftfreq.default(n, d, dtype=dtype)
    array_api: fft.fftfreq(n, d=d, dtype=dtype)
    paddle: fft.fftfreq(n, d, dtype)
    jax: numpy.fft.fftfreq(n, d, dtype=dtype)
