- op: sort
  like: ordering
  doc: >
    x in order along an axis, and the indices that it came from. Ties keep their order only if stable.
    Where NaN goes is open, but none may be lost, and the numbers must still be in order.
  args: (Tensor x, int axis = -1, bool descending = false, bool stable = false)
  output: Tensor(out), Tensor(indices)
  intermediate: indices
  dtypes: [bool, int, float]
  on_request: [bool]
  out_dtype: {indices: int64}
  reference: order.sort_with_indices
  verify: order.verify_sort_with_indices
  # Where NaN sorts is open, and ties have several right orders. `verify` judges the rest.
  unjudged:
    out: any(isnan(x), axis)
    indices: true
  calls:
    aten:
      - sort.default(x, axis, descending) -> out, indices
      - sort.stable(x, stable=stable, dim=axis, descending=descending) -> out, indices
    array_api: sort(x, axis=axis, descending=descending)
    paddle: sort(x, axis, descending)
    jax: numpy.sort(x, axis, descending=descending)
    paddle_lite: argsort(x, axis=axis, descending=descending) -> out, _
