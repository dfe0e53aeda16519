- op: dot
  like: contraction
  doc: The sum of the products of two vectors' elements. Neither is conjugated.
  dtypes: [float, int, complex]
  on_request: [int8, int16, unsigned]
  inputs:
    x: [n]
    y: [n]
  requires: x == y
  # Of matrices, NumPy takes the product and Paddle the dot of each row, and torch refuses them.
  unspecified: rank(x) != 1 or rank(y) != 1
  shape: "[]"
  accuracy:
    length: x[0]
  calls: {aten: dot.default, onnx: MatMul, array_api: matmul, paddle: dot, jax: numpy.dot}
