- op: cummax
  like: ordering
  doc: The running maximum along an axis, NaN from the first NaN on, and its index. Of tied elements, any may be named.
  output: Tensor(out), Tensor(indices)
  dtypes: [bool, int, float]
  on_request: [bool]
  intermediate: indices
  out_dtype: {indices: int64}
  # Ties have several right indices, so `verify` judges them.
  unjudged: {indices: true}
  calls: {aten: "cummax.default(x, axis) -> out, indices",
          paddle: "cummax(x, axis) -> out, indices", jax: "lax.cummax(x, from_front(axis, x))"}
