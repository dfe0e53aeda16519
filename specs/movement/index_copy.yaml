- op: index_copy
  like: movement
  doc: x with the slices along an axis that index names replaced by those of source.
  args: (Tensor x, Tensor index, Tensor source, int axis = 0)
  inputs:
    index:
      shape: one_of([min(count, x[axis])], [min(count, x[axis])], [x[axis]], [min(1, x[axis])])
      dtypes: [int32, int64]
      range: [0, "x[axis] - 1"]
      # Which of two writes to one slice wins is a race.
      distinct: true
    source: replace(x, axis, index[0])
  draw: {axis: axis_of(x)}
  requires: ["in_rank(x, axis)", "source == replace(x, axis, index[0])"]
  # A 0-d x has no axis, and frameworks differ on an index of another rank.
  unspecified: ["rank(x) == 0", "rank(index) != 1"]
  shape: x
  reference: indexing.index_copy
  inplace: (x -> out)
  calls:
    aten: index_copy.default(x, axis, int64(index), source)
    jax: via index_copy(x, index, source, axis)
