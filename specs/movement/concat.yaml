- op: concat
  doc: The tensors of x joined along an axis that they have.
  args: (Tensor[] x, int axis = 0)
  output: Tensor(out)
  dtypes: [all]
  inputs:
    x: replace([*dims], axis, one_of(dims[axis], length(), length()))
  draw:
    axis: axis_of([*dims])
  requires:
    - in_rank(x[0], axis)
    - all(rank(one) == rank(x[0]) and remove(one, axis) == remove(x[0], axis) for one in x)
  shape: replace(x[0], axis, sum(one[axis] for one in x))
  reference: movement.concat
  accuracy: copy
  backward: concat_grad
  legacy_names: {x: X, out: Out}
