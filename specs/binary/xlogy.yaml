- op: xlogy
  like: binary
  doc: x * log(y), and 0 where x is 0 and y is not NaN.
  reference: pointwise.xlogy
  precise: precise_pointwise.xlogy
  accuracy: function
  # The logarithm, and one step towards it.
  stored: 2 * abs(out)
  gradient_stored: 0
  inplace: (x -> out)
  # Beside x = 0 the result is not finite there.
  singular: y <= 0
  calls:
    aten:
      - xlogy.Tensor
      - xlogy.Scalar_Other(x, number(y))
      - xlogy.Scalar_Self(number(x), y)
      - xlogy_.Tensor
      - xlogy_.Scalar_Other(x, number(y))
    jax: scipy.special.xlogy
