- op: rfftfreq
  like: frequencies
  doc: The frequency of each bin of a one-sided Fourier transform of n samples that lie d apart.
  shape: "[n // 2 + 1]"
  calls:
    aten: fft_rfftfreq.default(n, d, dtype=dtype)
    array_api: fft.rfftfreq(n, d=d, dtype=dtype)
    paddle: fft.rfftfreq(n, d, dtype)
    jax: numpy.fft.rfftfreq(n, d, dtype=dtype)
