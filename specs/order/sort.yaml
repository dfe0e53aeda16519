- op: sort
  doc: x in order along an axis. Where NaN goes is open, but none may be lost, and the numbers must still be in order.
  args: (Tensor x, int axis = -1, bool descending = false)
  output: Tensor(out)
  dtypes: [float, int]
  draw: {axis: axis_of(x)}
  requires: in_rank(x, axis)
  unspecified: rank(x) == 0
  shape: x
  reference: order.sort
  accuracy: exact
  unjudged: any(isnan(x), axis)
  verify: order.verify_sort
  backward: sort_grad
  kinks: ties(x)
