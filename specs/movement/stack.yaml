- op: stack
  doc: The tensors of x, which have one shape, joined along a new axis.
  args: (Tensor[] x, int axis = 0)
  output: Tensor(out)
  dtypes: [all]
  draw:
    axis: axis_of([*x[0], 1])
  requires: ["in_rank([*x[0], 1], axis)", "all(one == x[0] for one in x)"]
  shape: insert(x[0], axis, len(x))
  reference: movement.stack
  accuracy: copy
  backward: stack_grad
  legacy_names: {x: X, out: Y}
