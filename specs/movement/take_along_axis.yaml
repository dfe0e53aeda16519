- op: take_along_axis
  doc: For each element of indices, the element of arr at that position along an axis and at its own along the others.
  args: (Tensor arr, Tensor indices, int axis)
  output: Tensor(out)
  dtypes: [all]
  inputs:
    indices:
      shape: replace(arr, axis, count)
      dtypes: [int32, int64]
      range: [0, "arr[axis] - 1"]
  draw: {axis: axis_of(arr)}
  requires: ["rank(indices) == rank(arr)", "in_rank(arr, axis)"]
  # Where another length differs, NumPy and Paddle broadcast, and ONNX takes a corner of arr.
  unspecified: ["rank(arr) == 0", "rank(indices) == rank(arr) and remove(indices, axis) != remove(arr, axis)"]
  shape: indices
  reference: indexing.take_along_axis
  accuracy: copy
  backward: take_along_axis_grad
  legacy_names: {arr: Input, indices: Index, axis: Axis, out: Result}
