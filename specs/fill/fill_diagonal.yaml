- op: fill_diagonal
  doc: x with a diagonal set to value. With wrap, the diagonal of a tall matrix starts again after a gap of one row.
  args: (Tensor x, Scalar value = 0, int offset = 0, bool wrap = false)
  output: Tensor(out)
  dtypes: [all]
  inputs:
    x: one_of([rows, columns], [rows, columns], [rows, columns], [n, n], [n] * between(3, 4))
  draw:
    value: element()
  requires: ["rank(x) >= 2", "rank(x) <= 2 or min(x) == max(x)"]
  unspecified: offset != 0 and (wrap or rank(x) > 2)
  shape: x
  reference: fill.fill_diagonal
  accuracy: copy
  inplace: (x -> out)
  backward: fill_diagonal_grad
  legacy_names: {x: X, out: Out}
