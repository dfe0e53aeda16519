- op: scatter
  like: tensor_op
  doc: x with the rows that index names replaced by updates. Without overwrite, updates for one row are added up.
  args: (Tensor x, Tensor index, Tensor updates, bool overwrite = true)
  dtypes: [all]
  on_request: [bool]
  inputs:
    index:
      shape: "[min(count, x[0]) if overwrite else count]"
      dtypes: [int32, int64]
      range: [0, "x[0] - 1"]
      # Which of two writes to one row wins is a race.
      distinct: overwrite
    updates: "[index[0], *x[1:]]"
  requires: ["updates[1:] == x[1:]", "updates[0] >= index[0]"]
  # Paddle ignores spare updates.
  unspecified: ["rank(x) == 0", "rank(index) != 1", "updates[0] > index[0]"]
  shape: x
  reference: indexing.scatter
  accuracy: {model: sum, length: "1 if overwrite else index[0]", componentwise: true}
  stored: 0
  gradient_stored: 0
  verify: indexing.verify_scatter
  inplace: (x -> out)
  legacy_names: {x: X, index: Ids, updates: Updates, out: Out}
  calls: {aten: "index_copy.default(x, 0, int64(index), updates)", onnx: ScatterND via scatter,
          paddle: "scatter(x, index, updates, overwrite)", jax: via scatter}
