- op: addmm
  like: scaled_product
  doc: >
    beta * input + alpha * (x @ y) for two matrices, each of which may be stored transposed, as in a BLAS's gemm.
    input broadcasts to the product, and is not read if beta is 0.
  aliases: [gemm]
  args: >
    (Tensor input, Tensor x, Tensor y, Scalar beta = 1, Scalar alpha = 1, bool transpose_x = false,
    bool transpose_y = false)
  let:
    left: swap(x, 0, 1) if transpose_x else x
    right: swap(y, 0, 1) if transpose_y else y
    product: "[left[0], right[1]]"
  inputs:
    input:
      shape: one_of(product, product, product[1:], product[1:], [1, product[1]], [product[0], 1], [1], [])
      drawn_by: products.addend
    x: "[k, m] if transpose_x else [m, k]"
    y: "[n, k] if transpose_y else [k, n]"
  requires:
    - rank(x) == 2 and rank(y) == 2
    - left[1] == right[0]
    - broadcast(input, product) == product
  reference: products.addmm
  accuracy: {length: "left[1] + 1"}
  calls:
    aten:
      - addmm.default(input, x, y, beta=beta, alpha=alpha)
      - via addmm_transposed(input, x, y, beta, alpha, transpose_x, transpose_y)
    onnx:
      - Gemm(x, y, input, transA=transpose_x, transB=transpose_y)
      - Gemm(x, y, input, alpha=alpha, beta=beta, transA=transpose_x, transB=transpose_y)
      - Gemm via gemm_without_addend(input, x, y, alpha, transpose_x, transpose_y) if beta == 0
    paddle: addmm(input, x, y, beta, alpha) if rank(input) > 0
