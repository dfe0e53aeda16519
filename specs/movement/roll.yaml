- op: roll
  like: movement
  doc: x shifted cyclically along each of the given axes, or along all its elements in row-major order if none is given.
  args: (Tensor x, IntArray shifts, int64_t[] axis = {})
  draw:
    axis: distinct_axes(x, 0)
    shifts: "[one_of(1, -1, n, between(-n, n), between(-3 * n, 3 * n)) for n in lengths(x, axis) or [numel(x)]]"
  requires: in_rank(x, axis)
  # NumPy broadcasts the two lists against each other, and the Array API does not define a repeated axis.
  unspecified: ["len(shifts) != max(len(axis), 1)", "not distinct(x, axis)", "rank(x) == 0 and len(axis) > 0"]
  shape: x
  calls:
    aten: roll.default(x, shifts, axis)
    array_api: ["roll(x, shifts, axis=axis) if axis", "roll(x, shifts[0]) if not axis and len(shifts) == 1"]
    paddle: roll(x, shifts, axis or none)
    jax: numpy.roll(x, shifts, axis or none)
    paddle_lite: roll(x, shifts=shifts, axis=axis)
