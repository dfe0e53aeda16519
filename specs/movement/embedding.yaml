- op: embedding
  doc: The rows of weight that x names. The row padding_idx reads as zeros and gets no gradient; -1 names no row.
  aliases: [lookup_table_v2]
  args: (Tensor x, Tensor weight, int64_t padding_idx = -1)
  output: Tensor(out)
  dtypes: [float, complex]
  inputs:
    x:
      shape: "[*ids]"
      dtypes: [int32, int64]
      range: [0, "weight[0] - 1"]
    weight: [rows, width]
  draw:
    padding_idx: one_of(-1, 0, between(0, weight[0] - 1))
  requires: padding_idx < weight[0]
  unspecified: ["rank(weight) != 2", "padding_idx < -1"]
  shape: "[*x, weight[1]]"
  reference: indexing.embedding
  accuracy: copy
  backward: embedding_grad
  legacy_names: {x: Ids, weight: W, out: Out}
