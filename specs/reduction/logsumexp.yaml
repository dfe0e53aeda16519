- op: logsumexp
  doc: log(sum(exp(x))) over the given axes, or over all if none is given, without overflow.
  args: (Tensor x, int64_t[] axis = {}, bool keepdim = false)
  output: Tensor(out)
  dtypes: [float]
  let:
    count: numel(lengths(x, axis) or x)
  draw:
    axis: distinct_axes(x, 0)
  requires: ["in_rank(x, axis)", "distinct(x, axis)"]
  unspecified: rank(x) == 0 and len(axis) > 0
  shape: reduce(x, axis, keepdim)
  reference: reduction.logsumexp
  may_refuse: count == 0
  accuracy: {scale: 1 + abs(out), length: count}
  backward: logsumexp_grad
