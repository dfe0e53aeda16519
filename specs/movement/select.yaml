- op: select
  like: movement
  doc: The slice of x at one index along an axis, without that axis. A negative index counts from the end.
  args: (Tensor x, int axis, int64_t index)
  draw:
    axis: axis_of(x)
    index: one_of(0, -1, x[axis] - 1, -x[axis], between(-x[axis], x[axis] - 1))
  requires: ["in_rank(x, axis)", "-x[axis] <= index < x[axis]"]
  shape: remove(x, axis)
  reference: views.select
  view: (x -> out)
  calls:
    aten: ["select.int(x, axis, index)", "select_copy.int(x, axis, index)"]
    aten_backward: select_backward.default
    onnx: Gather(x, index, axis=axis)
    array_api: via select(x, axis, index)
    paddle: via select(x, axis, index)
    jax: lax.index_in_dim(x, index, from_front(axis, x), keepdims=false)
