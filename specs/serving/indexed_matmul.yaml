- op: indexed_matmul
  like: contraction
  doc: >
    out[i, j] is row i of x [tokens, k] times the matrix of y [groups, k, n] that indices[i, j] names, plus that row of an
    optional bias [groups, n]. With transpose_y, y is [groups, n, k].
  args: (Tensor x, Tensor y, Tensor indices, Tensor bias, bool transpose_y = false)
  optional: bias
  dtypes: [float]
  inputs:
    x: "swap([k, m], 0, 1)"
    y: "[min(short(1, 5), 1024), *([n, x[1]] if transpose_y else [x[1], n])]"
    indices: {shape: "[x[0], short(1, 3)]", dtypes: [int32, int64], range: [0, "y[0] - 1"]}
    bias: "[y[0], columns]"
  let: {columns: "y[1 if transpose_y else 2]"}
  requires:
    - rank(x) == 2 and rank(y) == 3 and rank(indices) == 2
    - x[1] == y[2 if transpose_y else 1] and indices[0] == x[0]
    - bias is none or bias == [y[0], columns]
  shape: "[*indices, columns]"
  reference: experts.indexed_matmul
  accuracy: {length: "x[1] + 1"}
  # The product, before the bias is added.
  stored: 0 if bias is none else abs(out - bias[indices])
  legacy_names: null
  calls: {onnx: "GroupedMatMul via indexed_matmul(x, y, indices, bias, transpose_y)"}
