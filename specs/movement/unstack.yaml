- op: unstack
  like: movement
  doc: The slices of x along an axis, each without that axis.
  aliases: [unbind]
  args: (Tensor x, int axis = 0)
  output: Tensor[](out){num}
  inputs:
    x: replace([*dims], axis, dims[axis] if dims[axis] < 70 else 3)
  draw:
    axis: axis_of([*dims])
  requires: in_rank(x, axis)
  # There would be no result to judge.
  unspecified: x[axis] == 0
  shape: "[remove(x, axis) for i in range(x[axis])]"
  reference: views.unstack
  view: (x -> out)
  legacy_names: {out: Y}
  calls:
    aten: ["unbind.int(x, axis)", "unbind_copy.int(x, axis)"]
    array_api: unstack(x, axis=axis)
    paddle: unstack(x, axis)
    jax: numpy.unstack(x, axis=axis)
    paddle_lite: unstack via unstack(x, axis)
