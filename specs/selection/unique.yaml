- op: unique
  like: tensor_op
  doc: >
    The distinct elements of x, or its distinct slices along an axis: ascending if `sorted`, and else in the order in
    which they first occur. With them come where each first occurs, which of them stands at each place of x, and how often
    each occurs. -0 equals 0. Every NaN is distinct and sorts last, unless `equal_nan` makes them one.
  args: (Tensor x, int[] axis = {}, bool sorted = true, bool equal_nan = false, bool flat_inverse = false)
  output: Tensor(out), Tensor(indices), Tensor(inverse), Tensor(counts)
  intermediate: indices, inverse, counts
  dtypes: [bool, int, float]
  inputs: {x: {drawn_by: selection.with_repeats}}
  let: {count: "unknown(numel(lengths(x, axis) or x))"}
  draw: {axis: "[] if equal_nan else one_of([], [axis_of(x)], [axis_of(x)])"}
  # NumPy's `equal_nan` is for elements alone.
  unspecified: ["len(axis) > 1", "len(axis) > 0 and (equal_nan or rank(x) == 0 or 0 in x)"]
  requires: in_rank(x, axis)
  accuracy: exact
  backward: null
  out_dtype: {indices: int64, inverse: int64, counts: int64}
  shape:
    out: replace(x, axis[0], count) if axis else [count]
    counts: "[count]"
    indices: "[count]"
    inverse: lengths(x, axis) or ([numel(x)] if flat_inverse else x)
  unjudged:
    out: selection.has_unordered_slices
    indices: selection.is_one_of_several_nans
    inverse: selection.stands_for_one_of_several_nans
    counts: selection.has_unordered_slices
  calls:
    aten:
      - _unique2.default(x, ignored(true), true, true) -> out, inverse, counts
      - _unique2.default(x, ignored(true), true, false) -> out, inverse, _
      - _unique2.default(x, ignored(true), false, true) -> out, _, counts
      - _unique2.default(x, ignored(true), false, false) -> out, _, _
      - _unique.default(x, ignored(true), true) -> out, inverse
      - _unique.default(x, ignored(true), false) -> out, _
      - unique_dim.default(x, axis[0], ignored(true), true, true) -> out, inverse, counts if len(axis) == 1
      - unique_dim.default(x, axis[0], ignored(true), true, false) -> out, inverse, _ if len(axis) == 1
      - unique_dim.default(x, axis[0], ignored(true), false, true) -> out, _, counts if len(axis) == 1
      - unique_dim.default(x, axis[0], ignored(true), false, false) -> out, _, _ if len(axis) == 1
    onnx:
      - Unique(x, axis=axis[0] if axis else none, sorted=sorted) -> out, indices, inverse, counts if flat_inverse
      - Unique(x, axis=axis[0] if axis else none, sorted=sorted) -> out, indices, _, counts
    array_api: unique_all | unique_counts | unique_inverse | unique_values via unique(x)
    paddle: unique via unique(x, axis, flat_inverse)
    jax: numpy.unique via unique(x, axis, equal_nan)
