- op: softmax
  doc: exp(x) over its sum along an axis.
  args: (Tensor x, int axis = -1)
  output: Tensor(out)
  dtypes: [float]
  draw: {axis: axis_of(x)}
  requires: in_rank(x, axis)
  unspecified: rank(x) == 0
  may_refuse: x[axis] == 0
  shape: x
  lod: x
  reference: activation.softmax
  accuracy:
    model: formula
    scale: out * (1 + abs(x - amax(x, axis))) if out > 0 else 0
    length: x[axis]
    underflows: true
  # Infinity over infinity, or zero over zero.
  unjudged: isinf(amax(x, axis))
  backward: softmax_grad
  legacy_names: {x: X, out: Out}
  extra: (str data_format = "AnyLayout", bool use_cudnn = false, bool use_mkldnn = false, bool is_test = false)
