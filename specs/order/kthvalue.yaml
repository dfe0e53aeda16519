- op: kthvalue
  doc: The k-th smallest element along an axis, counted from 1, and its index. Of tied elements, any may be chosen.
  args: (Tensor x, int k = 1, int axis = -1, bool keepdim = false)
  output: Tensor(out), Tensor(indices)
  dtypes: [float, int]
  draw:
    axis: axis_of(x)
    k: one_of(1, x[axis], between(1, x[axis]), between(1, x[axis]))
  requires: ["in_rank(x, axis)", "k >= 1", "k <= x[axis]"]
  unspecified: rank(x) == 0
  shape: reduce(x, axis, keepdim)
  out_dtype: {indices: int64}
  reference: order.kthvalue
  functions: order.is_inside_a_tie
  accuracy: exact
  # Where NaN sorts is open.
  unjudged:
    out: any(isnan(x), axis)
    indices: true
  verify: order.verify_kthvalue
  backward: kthvalue_grad
  kinks: ties(x)
  # No one element can move the result there, yet the tie as a whole does. Its summed gradient is still judged.
  singular: is_inside_a_tie(x, k, axis)
  legacy_names: {x: X, out: Out, indices: Indices}
