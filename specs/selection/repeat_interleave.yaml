- op: repeat_interleave
  like: movement
  doc: Each slice of x along an axis, or with `flatten` each element, so many times in a row.
  args: (Tensor x, int repeats, int axis = 0, bool flatten = false)
  let:
    source: "[numel(x)] if flatten else x"
  draw:
    # An empty result would waste a long input.
    repeats: one_of(0, 1, 2, 2, 3, 4, 7) if numel(x) < 1000 else one_of(1, 2, 3)
    axis: 0 if flatten else axis_of(x)
  requires: ["in_rank(source, axis)", "repeats >= 0"]
  unspecified: ["rank(x) == 0 and not flatten", "flatten and axis != 0"]
  shape: replace(source, axis, source[axis] * repeats)
  calls:
    aten: repeat_interleave.self_int(x, repeats, none if flatten else axis)
    array_api: repeat(x, repeats, axis=none if flatten else axis)
    paddle: repeat_interleave(x, repeats, none if flatten else axis)
    jax: numpy.repeat(x, repeats, none if flatten else axis)
