- op: fftshift
  like: movement
  doc: x rolled forward by half its length, rounded down, along the axes, or along all if none is given.
  args: (Tensor x, int64_t[] axes = {})
  draw: {axes: "distinct_axes(x, 0)"}
  requires: in_rank(x, axes)
  # The Array API does not define a repeated axis, and a 0-d tensor has none.
  unspecified: ["not distinct(x, axes)", "rank(x) == 0"]
  shape: x
  reference: rearranging.fftshift
  calls:
    aten: fft_fftshift.default(x, axes or none)
    array_api: fft.fftshift(x, axes=axes or none)
    paddle: fft.fftshift(x, axes or none)
    jax: numpy.fft.fftshift(x, axes or none)
