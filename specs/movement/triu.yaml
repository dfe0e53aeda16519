- op: triu
  like: movement
  doc: x with zeros below a diagonal of its last two axes. The main diagonal is 0, and those above it are positive.
  args: (Tensor x, int diagonal = 0)
  inputs:
    x: "[*batch, rows, columns]"
  # NumPy makes a matrix of a vector.
  unspecified: rank(x) < 2
  shape: x
  inplace: (x -> out)
  calls: {aten: "triu.default(x, diagonal)", onnx: "Trilu(x, diagonal, upper=1)",
          array_api: "triu(x, k=diagonal)", paddle: "triu(x, diagonal)", jax: "numpy.triu(x, diagonal)",
          paddle_lite: "tril_triu(x, diagonal=diagonal, lower=false)"}
