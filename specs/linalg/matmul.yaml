- op: matmul
  doc: The matrix product over the last two dimensions; the others broadcast. A vector is never transposed.
  aliases: [matmul_v2]
  args: (Tensor x, Tensor y, bool transpose_x = false, bool transpose_y = false)
  output: Tensor(out)
  dtypes: [float, int32, int64, complex]
  let:
    left: swap(x, -1, -2) if transpose_x and rank(x) > 1 else x
    right: swap(y, -1, -2) if transpose_y and rank(y) > 1 else y
  inputs:
    x: "[k] if one_of(0, 0, 0, 0, 1) else [*broadcastable(batch), *([k, m] if transpose_x else [m, k])]"
    y: "[k] if one_of(0, 0, 0, 1, 0, 0) else [*broadcastable(batch), *([n, k] if transpose_y else [k, n])]"
  requires: ["rank(x) >= 1 and rank(y) >= 1", "left[-1] == right[-2:][0]"]
  shape: "[*broadcast(left[:-2], right[:-2]), *left[-2:-1], *right[1:][-1:]]"
  reference: linalg.matmul
  accuracy:
    model: sum
    length: left[-1]
  backward: matmul_grad
  legacy_names: {x: X, y: Y, transpose_x: trans_x, transpose_y: trans_y, out: Out}
  extra: (bool use_mkldnn = false, str mkldnn_data_type = "float32")
