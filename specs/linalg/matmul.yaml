- op: matmul
  like: contraction
  doc: The matrix product over the last two dimensions; the others broadcast. A vector is never transposed.
  aliases: [matmul_v2]
  args: (Tensor x, Tensor y, bool transpose_x = false, bool transpose_y = false)
  dtypes: [float, int, complex]
  on_request: [int8, int16, unsigned]
  let:
    left: swap(x, -1, -2) if transpose_x and rank(x) > 1 else x
    right: swap(y, -1, -2) if transpose_y and rank(y) > 1 else y
  inputs:
    x: "[k] if one_of(0, 0, 0, 0, 1) else [*broadcastable(batch), *([k, m] if transpose_x else [m, k])]"
    y: "[k] if one_of(0, 0, 0, 1, 0, 0) else [*broadcastable(batch), *([n, k] if transpose_y else [k, n])]"
  requires: ["rank(x) >= 1 and rank(y) >= 1", "left[-1] == right[-2:][0]"]
  shape: "[*broadcast(left[:-2], right[:-2]), *left[-2:-1], *right[1:][-1:]]"
  accuracy:
    length: left[-1]
  legacy_names: {transpose_x: trans_x, transpose_y: trans_y}
  extra: (bool use_mkldnn = false, str mkldnn_data_type = "float32")
  calls:
    aten:
      - matmul.default
      - via matmul(x, y, transpose_x, transpose_y)
      - mm.default if rank(x) == rank(y) == 2
      - mv.default if rank(x) == 2 and rank(y) == 1
    onnx: MatMul
    array_api:
      - matmul
      - matmul via matmul(x, y, transpose_x, transpose_y)
      - linalg.matmul
    paddle: matmul(x, y, transpose_x, transpose_y)
    jax: [numpy.matmul, "via matmul(x, y, transpose_x, transpose_y)"]
    paddle_lite: matmul_v2(x, y, trans_x=transpose_x, trans_y=transpose_y)
