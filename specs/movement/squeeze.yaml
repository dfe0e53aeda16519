- op: squeeze
  doc: x without the given axes, which have length 1; without all such axes if none is given.
  aliases: [squeeze2]
  args: (Tensor x, IntArray axis = {})
  output: Tensor(out)
  dtypes: [all]
  inputs:
    x: "insert([one_of(n, n, 1) for n in [*dims]], between(0, rank(dims)), 1)"
  draw:
    axis: "[a for a in distinct_axes(x, rank(x)) if x[a] == 1][:between(1, 3)]"
  requires: in_rank(x, axis)
  # NumPy and ONNX refuse a longer axis, and Paddle and torch keep it.
  unspecified: ["any(n != 1 for n in lengths(x, axis))", "not distinct(x, axis)", "rank(x) == 0 and len(axis) > 0"]
  shape: remove(x, axis) if axis else [n for n in x if n != 1]
  reference: movement.squeeze
  accuracy: copy
  view: (x -> out)
  backward: squeeze_grad
  legacy_names: {x: X, axis: axes, out: Out}
