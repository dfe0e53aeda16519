- op: kthvalue
  like: ordering
  doc: The k-th smallest element along an axis, counted from 1, and its index. Of tied elements, any may be chosen.
  args: (Tensor x, int k = 1, int axis = -1, bool keepdim = false)
  output: Tensor(out), Tensor(indices)
  draw:
    k: one_of(1, x[axis], between(1, x[axis]), between(1, x[axis]))
  requires: ["in_rank(x, axis)", "k >= 1", "k <= x[axis]"]
  shape: reduce(x, axis, keepdim)
  out_dtype: {indices: int64}
  # Where NaN sorts is open.
  unjudged:
    out: any(isnan(x), axis)
    indices: true
  # No one element can move the result there, yet the tie as a whole does. Its summed gradient is still judged.
  singular: order.is_inside_a_tie
  legacy_names: {x: X, out: Out, indices: Indices}
  calls: {aten: "kthvalue.default(x, k, axis, keepdim)", paddle: "kthvalue(x, k, axis, keepdim)"}
