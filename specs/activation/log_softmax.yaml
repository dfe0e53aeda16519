- op: log_softmax
  like: along_axis
  doc: x less the logarithm of the sum of exp(x) along an axis.
  # An empty row has no distribution.
  may_refuse: x[axis] == 0
  accuracy:
    model: formula
    scale: 1 + abs(out)
    length: x[axis]
  stored: stored.log_softmax
  gradient_stored: stored.log_softmax_grad
  # Infinity less infinity.
  unjudged: isinf(amax(x, axis))
  legacy_names: {x: X, out: Out}
  calls:
    aten: _log_softmax.default(x, axis, false)
    aten_backward: _log_softmax_backward_data.default
    onnx: LogSoftmax(x, axis=axis)
    paddle: nn.functional.log_softmax(x, axis)
    jax: nn.log_softmax(x, axis)
    paddle_lite: log_softmax(x, axis=axis)
