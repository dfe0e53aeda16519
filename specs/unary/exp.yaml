- op: exp
  doc: e to the power x.
  args: (Tensor x)
  output: Tensor(out)
  dtypes: [float, complex]
  elementwise: true
  shape: x
  lod: x
  reference: unary.exp
  precise: precise.exp
  accuracy:
    model: function
    underflows: true
  # As exp(a) * (cos(b) + i sin(b)), a complex result has infinity times zero in it there.
  unjudged: is_complex(x) and (not isfinite(x) or abs(out) > largest)
  inplace: (x -> out)
  backward: exp_grad
  # Past this the period is shorter than any step of a numerical derivative.
  singular: abs(imag(x)) > 2 ** (20 if order == 1 else 10)
  # The slope is the output, which may have been flushed.
  gradient_floor: abs(out) / eps if abs(out) < smallest_normal else 0
  legacy_names: {x: X, out: Out}
