- op: index_add
  doc: x with each slice of add_value added to the slice along an axis that index names. An index may repeat.
  args: (Tensor x, Tensor index, Tensor add_value, int axis = 0)
  output: Tensor(out)
  dtypes: [float, int, complex]
  inputs:
    index:
      shape: one_of([count], [count], [count], [1])
      dtypes: [int32, int64]
      range: [0, "x[axis] - 1"]
    add_value: replace(x, axis, index[0])
  draw: {axis: axis_of(x)}
  requires: ["in_rank(x, axis)", "add_value == replace(x, axis, index[0])"]
  unspecified: ["rank(x) == 0", "rank(index) != 1"]
  shape: x
  reference: indexing.index_add
  accuracy: {model: sum, length: "index[0] + 1", componentwise: true}
  inplace: (x -> out)
  backward: index_add_grad
  legacy_names: {x: X, index: Index, add_value: AddValue, out: Out}
