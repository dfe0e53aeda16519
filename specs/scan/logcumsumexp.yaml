- op: logcumsumexp
  doc: >
    The logarithm of the running sum of exp(x) along an axis, or with flatten along all elements in row-major order.
    With reverse the sum runs from the end.
  args: (Tensor x, int axis = -1, bool flatten = false, bool reverse = false)
  output: Tensor(out)
  dtypes: [float]
  draw:
    axis: -1 if flatten else axis_of(x)
  requires: flatten or in_rank(x, axis)
  unspecified: ["rank(x) == 0 and not flatten", "flatten and axis != -1"]
  shape: "[numel(x)] if flatten else x"
  reference: scan.logcumsumexp
  accuracy:
    model: formula
    # A relative error of the sum is an absolute one of its logarithm.
    scale: 1 + abs(out)
    length: numel(x) if flatten else x[axis]
  backward: logcumsumexp_grad
  legacy_names: {x: X, out: Out}
