- op: safe_softmax
  like: along_axis
  doc: softmax along an axis, but 0 in a row that is all minus infinity, as a fully masked one is.
  inputs:
    x: {drawn_by: fused_layers.drawn_masked_rows}
  # An empty row has no distribution.
  may_refuse: x[axis] == 0
  reference: fused_layers.safe_softmax
  accuracy:
    scale: out * (1 + abs(x - amax(x, axis))) if out > 0 else 0
    length: x[axis]
    underflows: true
  # The exponentials, before they are divided by their sum.
  stored: out
  gradient_stored: stored.softmax_grad
  # Infinity over infinity.
  unjudged: amax(x, axis) == inf
  calls:
    aten: _safe_softmax.default(x, axis)
    aten_backward: _softmax_backward_data.default
