- op: fill_diagonal_tensor
  doc: x with the diagonal over dim1 and dim2 replaced by y.
  args: (Tensor x, Tensor y, int64_t offset = 0, int dim1 = 0, int dim2 = 1)
  output: Tensor(out)
  dtypes: [all]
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
  reference: fill.fill_diagonal_tensor
  accuracy: copy
  inplace: (x -> out)
  backward: fill_diagonal_tensor_grad
  legacy_names: {x: X, y: Y, out: Out}
