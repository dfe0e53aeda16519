- op: argmax
  doc: >
    The index of a largest element along an axis, or with flatten among all elements in row-major order.
    Of tied elements, any may be chosen. A NaN may be chosen or passed over.
  aliases: [arg_max]
  args: (Tensor x, int axis = -1, bool keepdim = false, bool flatten = false)
  output: Tensor(out)
  dtypes: [float, int]
  draw:
    axis: -1 if flatten else axis_of(x)
  requires: ["flatten or in_rank(x, axis)", "(numel(x) if flatten else x[axis]) > 0"]
  unspecified: ["rank(x) == 0 and not flatten", "flatten and axis != -1"]
  shape: reduce(x, [] if flatten else axis, keepdim)
  out_dtype: int64
  reference: order.argmax
  accuracy: exact
  unjudged: true
  verify: order.verify_argmax
  legacy_names: {x: X, keepdim: keepdims, out: Out}
