- op: diagonal
  doc: A diagonal of x over two axes, which become one last axis. A positive offset moves it along axis2.
  args: (Tensor x, int offset = 0, int axis1 = 0, int axis2 = 1)
  output: Tensor(out)
  dtypes: [all]
  inputs:
    x: "[*batch, rows, columns]"
  draw:
    axis1: axis_of(x)
    axis2: axis_of(x, axis1)
  requires: ["in_rank(x, [axis1, axis2])", "distinct(x, [axis1, axis2])"]
  shape: "[*remove(x, [axis1, axis2]), max(0, min(x[axis1] + min(offset, 0), x[axis2] - max(offset, 0)))]"
  reference: movement.diagonal
  accuracy: copy
  view: (x -> out)
  backward: diagonal_grad
  legacy_names: {x: Input, out: Out}
