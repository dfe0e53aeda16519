- op: ones_like
  like: constant_like
  doc: Ones in the shape of x, and by default in its dtype.
  calls:
    aten: ones_like.default(x, dtype=given(dtype))
    array_api: ones_like(x, dtype=given(dtype))
    paddle: ones_like(x, given(dtype))
    jax: numpy.ones_like(x, given(dtype))
