- op: compress
  like: movement
  doc: >
    The slices of x along an axis, or with `flatten` its elements, where condition is true. Those past the end of
    condition are left out.
  args: (Tensor x, Tensor condition, int axis = 0, bool flatten = false)
  let:
    source: "[numel(x)] if flatten else x"
  inputs:
    condition:
      shape: "[one_of(source[axis], source[axis], between(0, source[axis]))]"
      dtypes: [bool]
  draw: {axis: 0 if flatten else axis_of(x)}
  requires: ["in_rank(source, axis)", "rank(condition) == 1"]
  # NumPy takes a longer condition if the rest of it is false.
  unspecified: ["rank(x) == 0", "flatten and axis != 0", "rank(condition) == 1 and condition[0] > source[axis]"]
  shape: replace(source, axis, unknown(condition[0]))
  calls:
    onnx: Compress(x, condition, axis=none if flatten else axis)
    jax: numpy.compress(condition, x, none if flatten else axis)
