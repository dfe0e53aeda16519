- op: stack
  like: movement
  doc: The tensors of x, which have one shape, joined along a new axis.
  args: (Tensor[] x, int axis = 0)
  draw:
    axis: axis_of([*x[0], 1])
  requires: ["in_rank([*x[0], 1], axis)", "all(one == x[0] for one in x)"]
  shape: insert(x[0], axis, len(x))
  legacy_names: {out: Y}
  calls: {aten: "stack.default(x, axis)", array_api: "stack(x, axis=axis)",
          paddle: "stack(x, axis)", jax: "numpy.stack(x, axis)", paddle_lite: "stack(x, axis=axis)",
          onnx: "via stack(x, axis)"}
