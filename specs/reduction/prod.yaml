- op: prod
  doc: The product over the given axes, or over all if none is given. Integers multiply to int64.
  aliases: [reduce_prod]
  args: (Tensor x, int64_t[] axis = {}, bool keepdim = false)
  output: Tensor(out)
  dtypes: [float, int, complex]
  let:
    count: numel(lengths(x, axis) or x)
  draw:
    axis: distinct_axes(x, 0)
  requires: ["in_rank(x, axis)", "distinct(x, axis)"]
  unspecified: rank(x) == 0 and len(axis) > 0
  shape: reduce(x, axis, keepdim)
  reference: reduction.product
  out_dtype: int64 if is_integer(x) else x
  accuracy: {scale: abs(out), length: count, underflows: true}
  # In some order the large factors overflow, or the small ones underflow before a large one is met.
  unjudged: >
    not is_integer(x) and (is_complex(x) and not all(isfinite(x), axis)
    or sum(log(abs(x)) if 1 < abs(x) < inf else 0, axis) > log(largest / narrowing) - (1 if count > 1 else -1)
    or sum(log(abs(x)) if 0 < abs(x) < 1 else 0, axis) < log(4 * smallest_normal * narrowing) and any(abs(x) > 1, axis))
  backward: prod_grad
  # A backward kernel may divide the product by each factor that is not zero.
  singular: sum(log(abs(x)) if 0 < abs(x) < 1 else 0, axis) < log(4 * smallest_normal)
  legacy_names: {x: X, axis: dim, keepdim: keep_dim, out: Out}
