- op: index_fill
  like: movement
  doc: >
    x with the slices along an axis that index names set to value. An index may repeat.
    With negative_indices it may count from the end.
  args: (Tensor x, Tensor index, int axis = 0, Scalar value = 0, bool negative_indices = false)
  inputs:
    index:
      shape: one_of([count], [count], [1], [2])
      dtypes: [int32, int64]
      range: ["-x[axis] if negative_indices else 0", "x[axis] - 1"]
  draw: {axis: axis_of(x), value: element()}
  requires: in_rank(x, axis)
  # A 0-d x has no axis, and frameworks differ on an index of another rank.
  unspecified: ["rank(x) == 0", "rank(index) != 1"]
  shape: x
  inplace: (x -> out)
  calls:
    aten:
      - index_fill.int_Scalar(x, axis, int64(index), value) if negative_indices
      - index_fill.int_Scalar(x, axis, int64(index), value)
      - index_fill.int_Tensor via index_fill(x, index, axis, value, negative_indices)
    paddle: index_fill(x, index, axis, value)
    jax: via index_fill(x, index, axis, value, negative_indices)
