- op: roll
  doc: x shifted cyclically along each of the given axes, or along all its elements in row-major order if none is given.
  args: (Tensor x, IntArray shifts, int64_t[] axis = {})
  output: Tensor(out)
  dtypes: [all]
  draw:
    axis: distinct_axes(x, 0)
    shifts: "[one_of(1, -1, n, between(-n, n), between(-3 * n, 3 * n)) for n in lengths(x, axis) or [numel(x)]]"
  requires: in_rank(x, axis)
  # NumPy broadcasts the two lists against each other.
  unspecified: ["len(shifts) != max(len(axis), 1)", "not distinct(x, axis)", "rank(x) == 0 and len(axis) > 0"]
  shape: x
  reference: movement.roll
  accuracy: copy
  backward: roll_grad
  legacy_names: {x: X, out: Out}
