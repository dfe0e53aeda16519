- op: put_along_axis
  like: scatter_reduction
  doc: >
    arr with each element of values sent to the position that indices has for it along an axis, and to its own along the
    others. Only the corner of values that indices covers is used. reduce says how an element of arr and the values sent
    to it combine; without include_self the element itself is left out. A mean of integers is rounded down.
    Which of two assignments to one element wins is open. With negative_indices an index may count from the end.
  args: >
    (Tensor arr, Tensor indices, Tensor values, int axis, str reduce = "assign", bool include_self = true,
    bool negative_indices = false)
  inputs:
    indices:
      shape: >
        replace(one_of(arr, arr, [between(min(n, 1), n) for n in arr]), axis,
        one_of(min(count, arr[axis]), arr[axis]) if reduce == "assign" else count)
      dtypes: [int32, int64]
      range: ["-arr[axis] if negative_indices else 0", "arr[axis] - 1"]
      drawn_by: scatters.distinct_along_axis
    values: one_of(indices, indices, indices, [n + one_of(0, 1, 2) for n in indices])
  draw: {axis: axis_of(arr)}
  requires:
    - rank(indices) == rank(values) == rank(arr) and in_rank(arr, axis)
    - all(n <= m for n, m in zip(remove(indices, axis), remove(arr, axis)))
    - all(n <= m for n, m in zip(indices, values))
  # torch reads a 0-d tensor as a vector, and Paddle broadcasts one.
  unspecified: ["0 in [rank(arr), rank(indices), rank(values)]", 'reduce == "assign" and not include_self']
  shape: arr
  accuracy: {length: "indices[axis] + 1"}
  kinks: ties(values)
  inplace: (arr -> out)
  legacy_names: {arr: Input, indices: Index, values: Value, axis: Axis, reduce: Reduce, out: Result}
  calls:
    aten: >
      scatter.src | scatter.reduce | scatter_add.default | scatter_reduce.two
      via put_along_axis(arr, indices, values, axis, reduce, include_self)
    aten_backward: slice_backward.default
    onnx: >
      ScatterElements via put_along_axis(arr, indices, values, axis, reduce, negative_indices)
      if shape(values) == shape(indices)
    paddle: put_along_axis(arr, indices, values, axis, reduce, include_self, broadcast=false)
    jax: via put_along_axis(arr, indices, values, axis, reduce, negative_indices) if shape(values) == shape(indices)
