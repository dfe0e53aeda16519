- op: outer
  like: contraction
  doc: The product of each element of one vector with each of another. Neither is conjugated.
  inputs: {x: [m], y: [n]}
  # NumPy and Paddle flatten other tensors, and torch refuses them.
  unspecified: rank(x) != 1 or rank(y) != 1
  shape: "[x[0], y[0]]"
  reference: products.outer
  accuracy: {length: 1}
  calls: {aten: outer.default, array_api: linalg.outer, paddle: outer, jax: numpy.outer}
