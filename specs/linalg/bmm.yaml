- op: bmm
  like: contraction
  doc: The products of two equally long stacks of matrices. Nothing broadcasts.
  dtypes: [float, int, complex]
  on_request: [int8, int16, unsigned]
  inputs:
    # The inner length is drawn first, so that it is the one that meets the long sums.
    x: "[short(1, 3) if k else between(0, 1), m, k]"
    y: "[x[0], k, n]"
  requires: ["rank(x) == 3 and rank(y) == 3", "x[0] == y[0]", "x[2] == y[1]"]
  shape: "[x[0], x[1], y[2]]"
  accuracy:
    length: x[2]
  calls: {aten: bmm.default, paddle: bmm, jax: lax.batch_matmul,
          array_api: "matmul if rank(x) == rank(y) == 3 and shape(x)[0] == shape(y)[0]",
          onnx: 'via named("MatMul", x, y) if rank(x) == 3 and rank(y) == 3 and shape(x)[0] == shape(y)[0]'}
