- op: grouped_matmul
  like: contraction
  doc: >
    Multiplies each group of rows of x [rows, k] by its own matrix of y [groups, k, n], or with transpose_y of
    [groups, n, k]. offsets has the end of each group, which may be empty. Rows after the last group are left open.
  aliases: [grouped_mm]
  args: (Tensor x, Tensor y, Tensor offsets, bool transpose_y = false)
  dtypes: [float]
  inputs:
    # The inner length is drawn first, so that it is the one that meets the long sums.
    x: "[(3 * m if 1 < m < 6 else m) if k else min(m, 3), k]"
    y: "[min(short(1, 5), 1024), *([n, x[1]] if transpose_y else [x[1], n])]"
    offsets: {shape: "y[:1]", dtypes: [int32], range: [0, "x[0]"], sorted: true, drawn_by: experts.drawn_row_ends}
  requires: ["rank(x) == 2 and rank(y) == 3", "x[1] == y[2 if transpose_y else 1]", "offsets == y[:1]"]
  # torch gives other meanings to other ranks.
  unspecified: ["y[0] == 0", "rank(y) == 2"]
  shape: "[x[0], y[1 if transpose_y else 2]]"
  reference: experts.grouped_matmul
  accuracy: {length: "x[1]"}
  unjudged: experts.after_the_groups
  legacy_names: null
  calls:
    aten: _grouped_mm.default via grouped_matmul(x, y, offsets, transpose_y)
    aten_backward: slice_backward.default
    jax: lax.ragged_dot via grouped_matmul(x, y, offsets, transpose_y)
