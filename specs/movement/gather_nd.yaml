- op: gather_nd
  doc: The slices of x that index names. Its last axis holds a position in as many leading axes of x.
  args: (Tensor x, Tensor index)
  output: Tensor(out)
  dtypes: [all]
  inputs:
    index:
      shape: "[*one_of([], [count], [count], [count, more]), between(1, rank(x))]"
      dtypes: [int32, int64]
      range: [0, "[n - 1 for n in x[:index[-1]]]"]
  requires: ["rank(index) >= 1", "index[-1] <= rank(x)"]
  unspecified: index[-1] == 0
  shape: "[*index[:-1], *x[index[-1]:]]"
  reference: indexing.gather_nd
  accuracy: copy
  backward: gather_nd_grad
  legacy_names: {x: X, index: Index, out: Out}
