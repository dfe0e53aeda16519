- op: transpose
  doc: x with its axes in another order. Axis i of the result is axis perm[i] of x.
  aliases: [transpose2]
  args: (Tensor x, int[] perm)
  output: Tensor(out)
  dtypes: [all]
  draw:
    perm: distinct_axes(x, rank(x))
  requires: ["len(perm) == rank(x)", "in_rank(x, perm)", "distinct(x, perm)"]
  shape: lengths(x, perm)
  reference: movement.transpose
  accuracy: copy
  view: (x -> out)
  backward: transpose_grad
  legacy_names: {x: X, perm: axis, out: Out}
