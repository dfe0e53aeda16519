- op: kron
  like: contraction
  doc: The Kronecker product, a block of y for each element of x. The operand of lower rank gets leading lengths of 1.
  let:
    left: "[*[1] * (rank(y) - rank(x)), *x]"
    right: "[*[1] * (rank(x) - rank(y)), *y]"
  inputs:
    x: "[*dims]"
    y: "[n if i == 0 else short(1, 3) for i in range(one_of(rank(x), rank(x), between(0, 3)))]"
  shape: "[one * other for one, other in zip(left, right)]"
  reference: products.kron
  accuracy: {length: 1}
  calls: {aten: kron.default, paddle: kron, jax: numpy.kron}
