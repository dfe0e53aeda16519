- op: vecdot
  like: contraction
  doc: The sum of conj(x) * y along an axis. The other axes broadcast.
  args: (Tensor x, Tensor y, int axis = -1)
  dtypes: [float, complex]
  inputs:
    x: "insert([*broadcastable(dims)], axis, n)"
    y: "insert([*broadcastable(dims)], axis, n)"
  draw: {axis: "one_of(-1, -1, -1, 0, 1, -2, -3)"}
  requires: ["in_rank(x, axis) or in_rank(y, axis)", "x[axis] == y[axis]"]
  unspecified:
    # torch counts the axis in the broadcast shape and lets it broadcast too. NumPy does neither.
    - rank(x) != rank(y) and (axis >= 0 or in_rank(x, axis) != in_rank(y, axis))
    - (x[axis] == 1) != (y[axis] == 1)
    - rank(x) == 0 and rank(y) == 0
  shape: broadcast(remove(x, axis), remove(y, axis))
  reference: products.vecdot
  accuracy: {length: "x[axis]"}
  calls:
    aten: ["linalg_vecdot.default(x, y, dim=axis)", vdot.default if rank(x) == rank(y) == 1]
    array_api: ["vecdot(x, y, axis=axis) if axis < 0", "linalg.vecdot(x, y, axis=axis) if axis < 0"]
    paddle: linalg.vecdot(x, y, axis)
    jax: numpy.vecdot(x, y, axis=axis)
