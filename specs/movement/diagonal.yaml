- op: diagonal
  like: movement
  doc: A diagonal of x over two axes, which become one last axis. A positive offset moves it along axis2.
  args: (Tensor x, int offset = 0, int axis1 = 0, int axis2 = 1)
  inputs:
    x: "[*batch, rows, columns]"
  draw:
    axis1: axis_of(x)
    axis2: axis_of(x, axis1)
  requires: ["in_rank(x, [axis1, axis2])", "distinct(x, [axis1, axis2])"]
  shape: "[*remove(x, [axis1, axis2]), max(0, min(x[axis1] + min(offset, 0), x[axis2] - max(offset, 0)))]"
  view: (x -> out)
  legacy_names: {x: Input}
  calls:
    aten: diagonal.default(x, offset, axis1, axis2)
    aten_backward: diagonal_backward.default
    array_api: linalg.diagonal(x, offset=offset) if rank(x) == 2
    paddle: diagonal(x, offset, axis1, axis2)
    jax: numpy.diagonal(x, offset, axis1, axis2)
