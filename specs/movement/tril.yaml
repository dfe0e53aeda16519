- op: tril
  like: movement
  doc: x with zeros above a diagonal of its last two axes. The main diagonal is 0, and those above it are positive.
  args: (Tensor x, int diagonal = 0)
  inputs:
    x: "[*batch, rows, columns]"
  # NumPy makes a matrix of a vector.
  unspecified: rank(x) < 2
  shape: x
  inplace: (x -> out)
  calls: {aten: "tril.default(x, diagonal)", onnx: "Trilu(x, diagonal, upper=0)",
          array_api: "tril(x, k=diagonal)", paddle: "tril(x, diagonal)", jax: "numpy.tril(x, diagonal)",
          paddle_lite: "tril_triu(x, diagonal=diagonal, lower=true)"}
