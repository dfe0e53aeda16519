- op: embedding
  like: movement
  doc: The rows of weight that x names. The row padding_idx reads as zeros and gets no gradient; -1 names no row.
  aliases: [lookup_table_v2]
  args: (Tensor x, Tensor weight, int64_t padding_idx = -1)
  dtypes: [all]
  on_request: [bool, int]
  inputs:
    x:
      shape: "[*ids]"
      dtypes: [int32, int64]
      range: [0, "weight[0] - 1"]
    weight: [rows, width]
  draw:
    padding_idx: one_of(-1, 0, between(0, weight[0] - 1))
  requires: padding_idx < weight[0]
  # Only a table has rows, and Python APIs count other negative indices from the end.
  unspecified: ["rank(weight) != 2", "padding_idx < -1"]
  shape: "[*x, weight[1]]"
  reference: indexing.embedding
  legacy_names: {x: Ids, weight: W}
  calls:
    aten: embedding.default(weight, x, ignored(-1))
    aten_backward: embedding_dense_backward.default
    onnx: Gather(weight, x)
    paddle: nn.functional.embedding(x, weight, none if padding_idx == -1 else padding_idx)
    jax: numpy.take(weight, x, 0)
    paddle_lite: lookup_table_v2(W=weight, Ids=x, padding_idx=padding_idx)
