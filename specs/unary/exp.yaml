- op: exp
  like: unary_function
  doc: e to the power x.
  dtypes: [float, complex]
  precise: precise.exp
  accuracy:
    model: function
    underflows: true
  # Past this the period is shorter than any step of a numerical derivative.
  singular: abs(imag(x)) > 2 ** (20 if order == 1 else 10)
  # The slope is the output, which may have been flushed.
  gradient_floor: abs(out) / eps if abs(out) < smallest_normal else 0
  calls: {aten: exp.default, onnx: Exp, array_api: exp, paddle: exp, jax: numpy.exp, paddle_lite: exp}
