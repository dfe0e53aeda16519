- op: nan_to_num
  like: unary
  doc: x with NaN and the infinities replaced. By default an infinity becomes the largest finite number of its sign.
  args: (Tensor x, Scalar nan = 0, Scalar posinf = INFINITY, Scalar neginf = -INFINITY)
  draw:
    nan: [0, 1, -2.5, 0.1]
    posinf: [0, 1, 10000, 0.1]
    neginf: [0, -1, -10000, 3]
  reference: pointwise.nan_to_num
  accuracy: exact
  inplace: (x -> out)
  lod: null
  calls:
    aten: nan_to_num.default(x, given(nan), given(posinf), given(neginf)) if given(posinf) != inf and given(neginf) != -inf
    paddle: nan_to_num(x, float(nan), given(posinf), given(neginf))
    jax: numpy.nan_to_num(x, true, nan, given(posinf), given(neginf))
