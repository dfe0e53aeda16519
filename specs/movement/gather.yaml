- op: gather
  like: movement
  doc: >
    The slices of x along an axis that a vector of indices names. With negative_indices they may count from the end.
  args: (Tensor x, Tensor index, int axis = 0, bool negative_indices = false)
  inputs:
    index:
      shape: [count]
      dtypes: [int32, int64]
      range: ["-x[axis] if negative_indices else 0", "x[axis] - 1"]
  draw: {axis: axis_of(x)}
  requires: in_rank(x, axis)
  # A 0-d x has no axis, and frameworks differ on an index of another rank.
  unspecified: ["rank(x) == 0", "rank(index) != 1"]
  shape: replace(x, axis, index[0])
  legacy_names: {index: Index}
  calls:
    aten: index_select.default(x, axis, index)
    onnx: ["Gather(x, index, axis=axis) if negative_indices", "Gather(x, index, axis=axis)"]
    array_api: ["take(x, index, axis=axis) if negative_indices", "take(x, index, axis=axis)"]
    paddle: gather(x, index, axis)
    jax: ["numpy.take(x, index, axis) if negative_indices", "numpy.take(x, index, axis)"]
    paddle_lite: gather(x, Index=index, axis=from_front(axis, x))
