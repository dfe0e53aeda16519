- op: fill_diagonal
  like: movement
  doc: x with a diagonal set to value. With wrap, the diagonal of a tall matrix starts again after a gap of one row.
  args: (Tensor x, Scalar value = 0, int offset = 0, bool wrap = false)
  inputs:
    x: one_of([rows, columns], [rows, columns], [rows, columns], [n, n], [n] * between(3, 4))
  draw:
    value: element()
  requires: ["rank(x) >= 2", "rank(x) <= 2 or min(x) == max(x)"]
  # Only Paddle has an offset, and it documents none for these.
  unspecified: offset != 0 and (wrap or rank(x) > 2)
  shape: x
  inplace: (x -> out)
  calls: {aten: "fill_diagonal_.default(x, value, wrap)", paddle: "Tensor.fill_diagonal_(x, value, offset, wrap)",
          jax: "numpy.fill_diagonal(x, value, inplace=false)"}
