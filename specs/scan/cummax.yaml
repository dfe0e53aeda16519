- op: cummax
  doc: The running maximum along an axis, NaN from the first NaN on, and its index. Of tied elements, any may be named.
  args: (Tensor x, int axis = -1)
  output: Tensor(out), Tensor(indices)
  intermediate: indices
  dtypes: [float, int]
  draw: {axis: axis_of(x)}
  requires: in_rank(x, axis)
  unspecified: rank(x) == 0
  shape: x
  out_dtype: {indices: int64}
  reference: scan.cummax
  accuracy: exact
  unjudged: {indices: true}
  verify: scan.verify_cummax
  backward: cummax_grad
  kinks: ties(x)
