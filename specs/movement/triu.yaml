- op: triu
  doc: x with zeros below a diagonal of its last two axes. The main diagonal is 0, and those above it are positive.
  args: (Tensor x, int diagonal = 0)
  output: Tensor(out)
  dtypes: [all]
  inputs:
    x: "[*batch, rows, columns]"
  # NumPy makes a matrix of a vector.
  unspecified: rank(x) < 2
  shape: x
  reference: movement.triu
  accuracy: copy
  inplace: (x -> out)
  backward: triu_grad
  legacy_names: {x: X, out: Out}
