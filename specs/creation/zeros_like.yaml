- op: zeros_like
  like: constant_like
  doc: Zeros in the shape of x, and by default in its dtype.
  calls:
    aten: zeros_like.default(x, dtype=given(dtype))
    array_api: zeros_like(x, dtype=given(dtype))
    paddle: zeros_like(x, given(dtype))
    jax: numpy.zeros_like(x, given(dtype))
