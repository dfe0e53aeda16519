- op: unsqueeze
  doc: x with new axes of length 1, which are counted in the result.
  aliases: [unsqueeze2]
  args: (Tensor x, IntArray axis)
  output: Tensor(out)
  dtypes: [all]
  draw:
    axis: one_of([axis_of([*x, 1])], sorted(positions([*x, 1, 1], distinct_axes([*x, 1, 1], 2)[:2])))
  requires: in_rank([*x, *axis], axis)
  # Paddle inserts one axis after another. That is the same only if they ascend from the front.
  unspecified: ["len(axis) == 0", "any(not 0 <= a < b for a, b in zip(axis[:-1], axis[1:]))"]
  shape: insert(x, axis, [1] * len(axis))
  reference: movement.unsqueeze
  accuracy: copy
  view: (x -> out)
  backward: unsqueeze_grad
  legacy_names: {x: X, axis: axes, out: Out}
