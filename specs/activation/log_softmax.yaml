- op: log_softmax
  doc: x less the logarithm of the sum of exp(x) along an axis.
  args: (Tensor x, int axis = -1)
  output: Tensor(out)
  dtypes: [float]
  draw: {axis: axis_of(x)}
  requires: in_rank(x, axis)
  unspecified: rank(x) == 0
  may_refuse: x[axis] == 0
  shape: x
  reference: activation.log_softmax
  accuracy:
    model: formula
    scale: 1 + abs(out)
    length: x[axis]
  # Infinity less infinity.
  unjudged: isinf(amax(x, axis))
  backward: log_softmax_grad
  legacy_names: {x: X, out: Out}
