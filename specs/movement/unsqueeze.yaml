- op: unsqueeze
  like: movement
  doc: x with new axes of length 1, which are counted in the result.
  aliases: [unsqueeze2]
  args: (Tensor x, IntArray axis)
  draw:
    axis: one_of([axis_of([*x, 1])], sorted(positions([*x, 1, 1], distinct_axes([*x, 1, 1], 2)[:2])))
  requires: in_rank([*x, *axis], axis)
  # Paddle inserts one axis after another. That is the same only if they ascend from the front.
  unspecified: ["len(axis) == 0", "any(not 0 <= a < b for a, b in zip(axis[:-1], axis[1:]))"]
  shape: insert(x, axis, [1] * len(axis))
  view: (x -> out)
  legacy_names: {axis: axes}
  calls:
    aten: ["unsqueeze.default(x, axis[0]) if len(axis) == 1", "via unsqueeze_each(x, axis)"]
    onnx: Unsqueeze(x, axis)
    array_api: expand_dims(x, axis=axis[0]) if len(axis) == 1
    paddle: unsqueeze(x, axis)
    jax: numpy.expand_dims(x, axis)
    paddle_lite: unsqueeze2(x, axes=axis)
