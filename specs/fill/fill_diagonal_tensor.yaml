- op: fill_diagonal_tensor
  like: movement
  doc: x with the diagonal over dim1 and dim2 replaced by y.
  args: (Tensor x, Tensor y, int64_t offset = 0, int dim1 = 0, int dim2 = 1)
  let:
    cells: max(0, min(x[dim1] + min(offset, 0), x[dim2] - max(offset, 0)))
    diagonal: "[*remove(x, [dim1, dim2]), cells]"
  inputs:
    x: "[*batch, rows, columns]"
    y: diagonal
  draw:
    dim1: axis_of(x)
    dim2: axis_of(x, dim1)
  requires: ["in_rank(x, [dim1, dim2])", "distinct(x, [dim1, dim2])", "y == diagonal"]
  shape: x
  inplace: (x -> out)
  legacy_names: {y: Y}
  calls: {aten: ["diagonal_scatter.default(x, y, offset, dim1, dim2)", not in place],
          paddle: "Tensor.fill_diagonal_tensor(x, y, offset, dim1, dim2)"}
