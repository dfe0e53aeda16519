- op: diff
  like: tensor_op
  doc: >
    The differences of neighbours along an axis, taken n times, of x between prepend and append.
    For bool it is whether they differ.
  args: (Tensor x, Tensor prepend, Tensor append, int n = 1, int axis = -1)
  optional: prepend, append
  dtypes: [all]
  on_request: [bool]
  let:
    ends: "[one for one in [prepend, append] if one is not none]"
  inputs:
    prepend: replace(x, axis, one_of(1, 1, 2))
    append: replace(x, axis, one_of(1, 1, 3))
  draw: {axis: axis_of(x), n: [1, 1, 1, 2, 3]}
  requires:
    - in_rank(x, axis)
    - n >= 0
    - all(rank(one) == rank(x) and remove(one, axis) == remove(x, axis) for one in ends)
  # Only NumPy broadcasts a 0-d end, and for n = 0 it and torch leave the ends out.
  unspecified: ["any(rank(one) == 0 for one in ends)", "n == 0 and len(ends) > 0"]
  shape: replace(x, axis, max(x[axis] + sum(one[axis] for one in ends) - n, 0))
  reference: differences.diff
  accuracy: {scale: differences.cancelling_terms, intermediates: differences.cancelling_terms, componentwise: true}
  stored: differences.earlier_differences
  gradient_stored: 0
  calls:
    aten: diff.default(x, n, axis, prepend, append)
    aten_backward: slice_backward.default
    array_api: diff(x, axis=axis, n=n, prepend=prepend, append=append)
    paddle: diff(x, n, axis, prepend, append)
    jax: numpy.diff(x, n, axis, prepend, append)
