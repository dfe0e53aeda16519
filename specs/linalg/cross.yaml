- op: cross
  like: contraction
  doc: The cross products of vectors of three elements along an axis. The other axes broadcast.
  args: (Tensor x, Tensor y, int axis = -1)
  inputs:
    x: "insert([*broadcastable(dims)], axis, 3)"
    y: "insert([*broadcastable(dims)], axis, 3)"
  draw: {axis: "one_of(-1, -1, -1, 0, 1, -2, 2)"}
  requires: ["in_rank(x, axis)", "x[axis] == 3 and y[axis] == 3"]
  # torch refuses operands of unequal rank, and the others differ on where the axis then lies.
  unspecified: rank(x) != rank(y)
  shape: broadcast(x, y)
  reference: products.cross
  accuracy: {model: formula, scale: products.cross_terms, intermediates: products.cross_terms}
  # The two products.
  stored: products.cross_terms
  calls:
    aten: linalg_cross.default(x, y, dim=axis)
    array_api: linalg.cross via cross(x, y, axis)
    paddle: cross(x, y, axis) if shape(x) == shape(y)
    jax: numpy.cross(x, y, axis=axis)
