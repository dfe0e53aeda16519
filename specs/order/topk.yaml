- op: topk
  like: ordering
  doc: The k largest or smallest elements along an axis, and their indices. Of tied elements, any may be chosen.
  aliases: [top_k_v2]
  args: (Tensor x, int k = 1, int axis = -1, bool largest = true, bool sorted = true)
  output: Tensor(out), Tensor(indices)
  draw:
    k: one_of(1, x[axis], between(1, x[axis]), between(0, x[axis]))
  requires: ["in_rank(x, axis)", "k >= 0", "k <= x[axis]"]
  # Paddle and ONNX document a positive k.
  may_refuse: k == 0
  shape: replace(x, axis, k)
  out_dtype: {indices: int64}
  # Where NaN sorts is open. What has several right answers is judged by `verify` instead.
  unjudged:
    out: not sorted or any(isnan(x), axis)
    indices: true
  legacy_names: {x: X, out: Out, indices: Indices}
  calls:
    aten: topk.default(x, k, axis, largest, sorted)
    onnx: TopK(x, [k], axis=axis, largest=largest, sorted=sorted)
    paddle: topk(x, k, given(axis), largest, sorted)
    jax: lax.top_k(x, k, axis=axis)
    paddle_lite: top_k_v2(x, k=k, axis=axis, largest=largest, sorted=sorted) -> out, indices
