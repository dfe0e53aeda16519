- op: trace
  like: contraction
  doc: The sum along a diagonal of two axes, above the main one if offset is positive. Integers sum to int64.
  args: (Tensor x, int offset = 0, int axis1 = 0, int axis2 = 1)
  inputs: {x: "[*batch, m, n]"}
  draw:
    offset: one_of(0, 0, 1, -1, between(-6, 6))
    axis1: one_of(-2, axis_of(x))
    axis2: one_of(-1, axis_of(x, axis1))
  requires: ["in_rank(x, [axis1, axis2])", "distinct(x, [axis1, axis2])"]
  shape: remove(x, [axis1, axis2])
  out_dtype: int64 if is_integer(x) else x
  reference: products.trace
  accuracy: {length: "min(x[axis1], x[axis2])", componentwise: true}
  legacy_names: {x: Input, y: null}
  calls:
    aten: [trace.default if rank(x) == 2, "via trace(x, offset, axis1, axis2)"]
    aten_backward: [diagonal_backward.default]
    array_api: linalg.trace via trace(x, offset, axis1, axis2)
    paddle: trace(x, offset, axis1, axis2)
    jax: numpy.trace(x, offset, axis1, axis2)
