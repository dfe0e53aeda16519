- op: topk
  doc: The k largest or smallest elements along an axis, and their indices. Of tied elements, any may be chosen.
  aliases: [top_k_v2]
  args: (Tensor x, int k = 1, int axis = -1, bool largest = true, bool sorted = true)
  output: Tensor(out), Tensor(indices)
  dtypes: [float, int]
  draw:
    axis: axis_of(x)
    k: one_of(1, x[axis], between(1, x[axis]), between(1, x[axis]))
  requires: ["in_rank(x, axis)", "k >= 0", "k <= x[axis]"]
  unspecified: ["rank(x) == 0", "k == 0"]
  shape: replace(x, axis, k)
  out_dtype: {indices: int64}
  reference: order.topk
  accuracy: exact
  # Where NaN sorts is open. What has several right answers is judged by `verify` instead.
  unjudged:
    out: not sorted or any(isnan(x), axis)
    indices: true
  verify: order.verify_topk
  backward: topk_grad
  kinks: ties(x)
  legacy_names: {x: X, out: Out, indices: Indices}
