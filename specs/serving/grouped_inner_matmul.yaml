- op: grouped_inner_matmul
  like: contraction
  doc: >
    One product [m, n] for each group of the inner axis of x [m, k] and y [k, n], as for the weights' gradient in
    `grouped_matmul`. offsets has the end of each group. An empty group gives zeros.
  args: (Tensor x, Tensor y, Tensor offsets)
  dtypes: [float]
  inputs:
    x: "swap([3 * k if 1 < k < 6 else k, m], 0, 1)"
    y: "[x[1], n]"
    offsets:
      shape: "[min(short(1, 5), 1024)]"
      dtypes: [int32]
      range: [0, "x[1]"]
      sorted: true
      drawn_by: experts.drawn_inner_ends
  requires: ["rank(x) == 2 and rank(y) == 2 and rank(offsets) == 1", "x[1] == y[0]"]
  # torch gives other meanings to other ranks.
  unspecified: ["offsets[0] == 0", "rank(x) == 3 or rank(y) == 3"]
  shape: "[offsets[0], x[0], y[1]]"
  reference: experts.grouped_inner_matmul
  accuracy: {length: "x[1]"}
  legacy_names: null
  calls:
    aten: _grouped_mm.default via grouped_inner_matmul(x, y, offsets)
    aten_backward: slice_backward.default
    jax: lax.ragged_dot_general via grouped_inner_matmul(x, y, offsets)
