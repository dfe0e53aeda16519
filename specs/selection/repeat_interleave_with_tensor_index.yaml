- op: repeat_interleave_with_tensor_index
  like: movement
  doc: >
    Each slice of x along an axis, or with `flatten` each element, as many times in a row as its entry of repeats says.
    A single entry holds for all.
  args: (Tensor x, Tensor repeats, int axis = 0, bool flatten = false)
  let:
    source: "[numel(x)] if flatten else x"
  inputs:
    repeats:
      shape: "[one_of(source[axis], source[axis], source[axis], 1)]"
      dtypes: [int64, int32]
      range: [0, inf]
      drawn_by: selection.few_repeats
  draw: {axis: 0 if flatten else axis_of(x)}
  requires: ["in_rank(source, axis)", "rank(repeats) < 2", "numel(repeats) == 1 or numel(repeats) == source[axis]"]
  unspecified: ["rank(x) == 0 and not flatten", "flatten and axis != 0"]
  shape: replace(source, axis, unknown())
  reference: selection.repeat_interleave
  calls:
    aten: repeat_interleave.self_Tensor(x, repeats, none if flatten else axis)
    array_api: repeat(x, repeats, axis=none if flatten else axis)
    paddle: repeat_interleave(x, repeats, none if flatten else axis)
    jax: numpy.repeat(x, repeats, none if flatten else axis)
