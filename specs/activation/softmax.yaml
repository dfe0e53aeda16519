- op: softmax
  like: along_axis
  doc: exp(x) over its sum along an axis.
  # An empty row has no distribution.
  may_refuse: x[axis] == 0
  lod: x
  accuracy:
    model: formula
    scale: out * (1 + abs(x - amax(x, axis))) if out > 0 else 0
    length: x[axis]
    underflows: true
  # The exponentials, before they are divided by their sum.
  stored: out
  gradient_stored: stored.softmax_grad
  # Infinity over infinity, or zero over zero.
  unjudged: isinf(amax(x, axis))
  legacy_names: {x: X, out: Out}
  extra: (str data_format = "AnyLayout", bool use_cudnn = false, bool use_mkldnn = false, bool is_test = false)
  calls:
    aten: _softmax.default(x, axis, false)
    aten_backward: _softmax_backward_data.default
    onnx: Softmax(x, axis=axis)
    paddle: nn.functional.softmax(x, axis)
    jax: nn.softmax(x, axis)
    paddle_lite: softmax(x, axis=axis)
