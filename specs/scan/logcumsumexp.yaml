- op: logcumsumexp
  like: scan
  doc: >
    The logarithm of the running sum of exp(x) along an axis, or with flatten along all elements in row-major order.
    With reverse the sum runs from the end.
  args: (Tensor x, int axis = -1, bool flatten = false, bool reverse = false)
  accuracy:
    model: formula
    # A relative error of the sum is an absolute one of its logarithm.
    scale: 1 + abs(out)
    length: numel(x) if flatten else x[axis]
  stored: 2 * abs(out)
  calls: {aten: "logcumsumexp.default(x, axis)", paddle: "logcumsumexp(x, none if flatten else axis)",
          onnx: "LogCumSumExp(x, axis=axis)", jax: "lax.cumlogsumexp(x, from_front(axis, x), reverse)"}
