- op: flip
  doc: x in reverse order along each of the given axes.
  args: (Tensor x, int[] axis)
  output: Tensor(out)
  dtypes: [all]
  draw:
    axis: distinct_axes(x, 0)
  requires: ["in_rank(x, axis)", "distinct(x, axis)"]
  unspecified: rank(x) == 0 and len(axis) > 0
  shape: x
  reference: movement.flip
  accuracy: copy
  backward: flip_grad
  legacy_names: {x: X, out: Out}
