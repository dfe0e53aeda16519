- op: addmv
  like: scaled_product
  doc: >
    beta * input + alpha * (x @ y) for a matrix and a vector, as in a BLAS's gemv.
    input broadcasts to the product, and is not read if beta is 0.
  aliases: [gemv]
  let: {product: "x[:1]"}
  inputs:
    input:
      shape: one_of(product, product, product, [1], [])
      drawn_by: products.addend
    x: [m, k]
    y: [k]
  requires: ["rank(x) == 2 and rank(y) == 1", "x[1] == y[0]", "broadcast(input, product) == product"]
  accuracy: {length: "x[1] + 1"}
  calls:
    aten: addmv.default(input, x, y, beta=beta, alpha=alpha)
