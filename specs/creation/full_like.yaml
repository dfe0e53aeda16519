- op: full_like
  like: constant_like
  doc: A tensor in the shape of x, and by default in its dtype, with every element set to value.
  args: (Tensor x, Scalar value, DataType dtype = DataType::UNDEFINED)
  draw:
    # Only 0 and 1 are values of any two dtypes.
    value: element() if dtype == "undefined" else one_of(0, 1, 1)
  calls:
    aten: full_like.default(x, value, dtype=given(dtype))
    array_api: full_like(x, value, dtype=given(dtype))
    paddle: full_like(x, value, given(dtype))
    jax: numpy.full_like(x, value, given(dtype))
