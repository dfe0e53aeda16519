- op: index_add
  like: tensor_op
  doc: x with each slice of add_value added to the slice along an axis that index names. An index may repeat.
  args: (Tensor x, Tensor index, Tensor add_value, int axis = 0)
  dtypes: [all]
  on_request: [bool]
  inputs:
    index:
      shape: one_of([count], [count], [count], [1])
      dtypes: [int32, int64]
      range: [0, "x[axis] - 1"]
    add_value: replace(x, axis, index[0])
  draw: {axis: axis_of(x)}
  requires: ["in_rank(x, axis)", "add_value == replace(x, axis, index[0])"]
  # A 0-d x has no axis, and frameworks differ on an index of another rank.
  unspecified: ["rank(x) == 0", "rank(index) != 1"]
  shape: x
  reference: indexing.index_add
  accuracy: {model: sum, length: "index[0] + 1", componentwise: true}
  stored: 0
  gradient_stored: 0
  inplace: (x -> out)
  legacy_names: {x: X, index: Index, add_value: AddValue, out: Out}
  calls:
    aten: index_add.default(x, axis, index, add_value)
    onnx: ScatterND via scatter(x, index, add_value, reduction="add")
    paddle: index_add(x, index, axis, add_value)
    jax: via index_add(x, index, add_value, axis)
