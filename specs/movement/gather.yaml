- op: gather
  doc: The slices of x along an axis that a vector of indices names.
  args: (Tensor x, Tensor index, int axis = 0)
  output: Tensor(out)
  dtypes: [all]
  inputs:
    index:
      shape: [count]
      dtypes: [int32, int64]
      range: [0, "x[axis] - 1"]
  draw: {axis: axis_of(x)}
  requires: in_rank(x, axis)
  unspecified: ["rank(x) == 0", "rank(index) != 1"]
  shape: replace(x, axis, index[0])
  reference: movement.gather
  accuracy: copy
  backward: gather_grad
  legacy_names: {x: X, index: Index, out: Out}
