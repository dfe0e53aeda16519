- op: select_scatter
  like: movement
  doc: x with its slice at one index along an axis replaced by values. A negative index counts from the end.
  args: (Tensor x, Tensor values, int axis, int64_t index)
  inputs:
    values: remove(x, axis)
  draw:
    axis: axis_of(x)
    index: one_of(0, -1, x[axis] - 1, -x[axis], between(-x[axis], x[axis] - 1))
  requires: ["in_rank(x, axis)", "-x[axis] <= index < x[axis]", "values == remove(x, axis)"]
  shape: x
  reference: views.select_scatter
  calls:
    aten: select_scatter.default(x, values, axis, index)
    paddle: select_scatter(x, values, axis, index)
    jax: via select_scatter(x, values, axis, index)
