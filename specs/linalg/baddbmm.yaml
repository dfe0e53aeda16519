- op: baddbmm
  like: scaled_product
  doc: >
    beta * input + alpha * (x @ y) for two equally long stacks of matrices.
    input broadcasts to the product, and is not read if beta is 0.
  let: {product: "[x[0], x[1], y[2]]"}
  inputs:
    input:
      shape: one_of(product, product, product[1:], product[2:], replace(product, 0, 1), replace(product, 1, 1), [])
      drawn_by: products.addend
    # The inner length is drawn first, so that it is the one that meets the long sums.
    x: "[short(1, 3) if k else between(0, 1), m, k]"
    y: "[x[0], k, n]"
  requires: ["rank(x) == 3 and rank(y) == 3", "x[0] == y[0]", "x[2] == y[1]", "broadcast(input, product) == product"]
  accuracy: {length: "x[2] + 1"}
  calls:
    aten: baddbmm.default(input, x, y, beta=beta, alpha=alpha)
    paddle: baddbmm(input, x, y, beta, alpha) if rank(input) == 3
