- op: logsumexp
  like: reduction
  doc: log(sum(exp(x))) over the given axes, or over all if none is given, without overflow.
  # An empty row has no largest element to shift by.
  may_refuse: count == 0
  accuracy: {scale: 1 + abs(out), length: count}
  stored: stored.logsumexp
  gradient_stored: stored.logsumexp_grad
  calls:
    aten: logsumexp.default(x, axis or all_axes(x), keepdim)
    onnx: ReduceLogSumExp(x, axis or none, keepdims=keepdim)
    paddle: logsumexp(x, axis or none, keepdim) if rank(x) <= 4
    jax: nn.logsumexp(x, axis or none, keepdims=keepdim)
