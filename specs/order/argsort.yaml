- op: argsort
  like: ordering
  doc: The indices that put x in order along an axis. Ties keep their order only if stable. Where NaN goes is open.
  args: (Tensor x, int axis = -1, bool descending = false, bool stable = false)
  dtypes: [bool, int, float]
  on_request: [bool]
  out_dtype: int64
  # Ties have several right orders, so `verify` judges it.
  unjudged: true
  legacy_names: {x: X, out: Indices}
  backward: null
  kinks: null
  calls:
    aten: argsort.stable(x, stable=stable, dim=axis, descending=descending)
    array_api: argsort(x, axis=axis, descending=descending, stable=stable)
    paddle: argsort(x, axis, descending, stable=stable)
    jax: numpy.argsort(x, axis, stable=stable, descending=descending)
    paddle_lite: argsort(x, axis=axis, descending=descending) -> _, out
