- op: take_along_axis
  like: movement
  doc: >
    For each element of indices, the element of arr at that position along an axis and at its own along the others.
    Without broadcast, indices may be shorter than arr along those. With negative_indices an index may count from the end.
  args: (Tensor arr, Tensor indices, int axis, bool broadcast = true, bool negative_indices = false)
  inputs:
    indices:
      shape: replace(arr if broadcast else [between(min(n, 1), n) for n in arr], axis, count)
      dtypes: [int32, int64]
      range: ["-arr[axis] if negative_indices else 0", "arr[axis] - 1"]
  draw: {axis: axis_of(arr)}
  requires:
    - rank(indices) == rank(arr)
    - in_rank(arr, axis)
    - broadcast or all(n <= m for n, m in zip(remove(indices, axis), remove(arr, axis)))
  # Where another length differs, NumPy and Paddle broadcast, and torch and ONNX take a corner of arr.
  unspecified: ["rank(arr) == 0", "broadcast and rank(indices) == rank(arr) and remove(indices, axis) != remove(arr, axis)"]
  shape: indices
  reference: indexing.take_along_axis
  legacy_names: {arr: Input, indices: Index, axis: Axis, out: Result, x: null}
  calls:
    aten: ["gather.default(arr, axis, int64(indices)) if not broadcast", "gather.default(arr, axis, int64(indices))"]
    onnx: GatherElements via take_along_axis(arr, indices, axis, broadcast, negative_indices)
    array_api: take_along_axis(arr, indices, axis=axis)
    paddle: take_along_axis(arr, indices, axis, broadcast=broadcast)
    jax: numpy.take_along_axis(arr, indices, axis)
