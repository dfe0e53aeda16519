- op: squeeze
  like: movement
  doc: x without the given axes, which have length 1; without all such axes if none is given.
  aliases: [squeeze2]
  args: (Tensor x, IntArray axis = {})
  inputs:
    x: "insert([one_of(n, n, 1) for n in [*dims]], between(0, rank(dims)), 1)"
  draw:
    axis: "[a for a in distinct_axes(x, rank(x)) if x[a] == 1][:between(1, 3)]"
  requires: in_rank(x, axis)
  # NumPy and ONNX refuse a longer axis, and Paddle and torch keep it.
  unspecified: ["any(n != 1 for n in lengths(x, axis))", "not distinct(x, axis)", "rank(x) == 0 and len(axis) > 0"]
  shape: remove(x, axis) if axis else [n for n in x if n != 1]
  view: (x -> out)
  legacy_names: {axis: axes}
  calls:
    aten: [squeeze.default, "squeeze.dims(x, axis) if axis", "squeeze.dim(x, axis[0]) if len(axis) == 1"]
    onnx: [Squeeze, "Squeeze(x, axis) if axis"]
    array_api: squeeze(x, axis=axis) if axis
    paddle: squeeze(x, axis or none)
    jax: numpy.squeeze(x, axis or none)
    paddle_lite: squeeze2(x, axes=axis)
