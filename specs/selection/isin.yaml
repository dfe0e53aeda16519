- op: isin
  like: tensor_op
  doc: Whether each element of x is among those of test_x, or with `invert` is not. -0 equals 0, and NaN equals nothing.
  args: (Tensor x, Tensor test_x, bool invert = false)
  dtypes: [float, int]
  inputs:
    test_x:
      shape: one_of([length()], [length()], [short(20, 40)], [2, length()], [])
      drawn_by: selection.partly_from_x
  shape: x
  out_dtype: bool
  accuracy: exact
  backward: null
  calls:
    aten:
      - isin.Tensor_Tensor(x, test_x, invert=invert)
      - isin.Tensor_Scalar(x, number(test_x), invert=invert)
    array_api: isin via isin(x, test_x, invert)
    paddle: isin(x, test_x, invert=invert)
    jax: numpy.isin(x, test_x, invert=invert)
