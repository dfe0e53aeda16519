- op: log_sum
  like: reduction
  doc: log(sum(x)) over the given axes, or over all if none is given.
  inputs:
    x: {drawn_by: reduction.mostly_positive}
  accuracy:
    # The sum's error, as a share of the sum.
    scale: sum(abs(x), axis) / abs(sum(x, axis))
    length: count
    intermediates: sum(abs(x) if isfinite(x) else 0, axis) * narrowing
  # The sum.
  stored: 1 + abs(out)
  gradient_stored: 0
  unjudged: reduction.log_sum_unjudged
  calls:
    aten: via log_sum(x, axis, keepdim)
    onnx: ["ReduceLogSum(x, axis or none, keepdims=keepdim)", "ReduceLogSum(x, axis, keepdims=keepdim)"]
