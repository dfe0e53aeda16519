- op: concat
  like: movement
  doc: The tensors of x joined along an axis that they have.
  args: (Tensor[] x, int axis = 0)
  inputs:
    x: replace([*dims], axis, one_of(dims[axis], length(), length()))
  draw:
    axis: axis_of([*dims])
  requires:
    - in_rank(x[0], axis)
    - all(rank(one) == rank(x[0]) and remove(one, axis) == remove(x[0], axis) for one in x)
  shape: replace(x[0], axis, sum(one[axis] for one in x))
  calls: {aten: "cat.default(x, axis)", onnx: "Concat(*x, axis=axis)", array_api: "concat(x, axis=axis)",
          paddle: "concat(x, axis)", jax: "numpy.concatenate(x, axis)", paddle_lite: "concat(x, axis=axis)"}
