- op: lgamma
  like: unary_function
  doc: The logarithm of the gamma function's absolute value; infinite at its poles.
  precise: precise.lgamma
  accuracy:
    model: function
    # Libraries are precise only in absolute terms near its zeros.
    scale: max(1, abs(out)) * (1 if bits == 16 else 2)
  # Past this the poles lie closer together than the steps of a numerical derivative.
  singular: x < -2 ** (16 if order == 1 else 10)
  # The slope is digamma, of which the same holds.
  gradient_floor: 1 + log(1 + abs(x))
  calls: {aten: lgamma.default, paddle: lgamma, jax: scipy.special.gammaln}
