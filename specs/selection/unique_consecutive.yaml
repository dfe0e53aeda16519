- op: unique_consecutive
  like: tensor_op
  doc: >
    The first of each run of equal elements of x, or of equal slices along an axis. With them come which run each
    place of x is in, and the runs' lengths. -0 equals 0, and NaN equals nothing.
  args: (Tensor x, int[] axis = {})
  output: Tensor(out), Tensor(inverse), Tensor(counts)
  intermediate: inverse, counts
  dtypes: [bool, int, float]
  inputs: {x: {drawn_by: selection.with_repeats}}
  let: {count: "unknown(numel(lengths(x, axis) or x))"}
  draw: {axis: "one_of([], [axis_of(x)])"}
  unspecified: ["len(axis) > 1", "len(axis) > 0 and (rank(x) == 0 or 0 in x)"]
  requires: in_rank(x, axis)
  accuracy: exact
  backward: null
  out_dtype: {inverse: int64, counts: int64}
  shape:
    out: replace(x, axis[0], count) if axis else [count]
    counts: "[count]"
    inverse: lengths(x, axis) or x
  calls:
    aten:
      - unique_consecutive.default(x, true, true, axis[0] if axis else none) -> out, inverse, counts
      - unique_consecutive.default(x, true, false, axis[0] if axis else none) -> out, inverse, _
      - unique_consecutive.default(x, false, true, axis[0] if axis else none) -> out, _, counts
      - unique_consecutive.default(x, false, false, axis[0] if axis else none) -> out, _, _
    paddle: unique_consecutive via unique_consecutive(x, axis)
