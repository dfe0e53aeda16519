- op: sum
  doc: The sum over the given axes, or over all if none is given. Integers and booleans sum to int64.
  aliases: [reduce_sum]
  args: (Tensor x, int64_t[] axis = {}, bool keepdim = false)
  output: Tensor(out)
  dtypes: [all]
  draw:
    axis: distinct_axes(x, 0)
  requires: ["in_rank(x, axis)", "distinct(x, axis)"]
  unspecified: rank(x) == 0 and len(axis) > 0
  shape: reduce(x, axis, keepdim)
  out_dtype: int64 if is_integer(x) else x
  reference: reduction.total
  accuracy:
    model: sum
    length: numel(lengths(x, axis) or x)
    componentwise: true
  backward: sum_grad
  legacy_names: {x: X, axis: dim, keepdim: keep_dim, out: Out}
  extra: (bool use_mkldnn = false)
