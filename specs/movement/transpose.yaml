- op: transpose
  like: movement
  doc: x with its axes in another order. Axis i of the result is axis perm[i] of x.
  aliases: [transpose2]
  args: (Tensor x, int[] perm)
  draw:
    perm: distinct_axes(x, rank(x))
  requires: ["len(perm) == rank(x)", "in_rank(x, perm)", "distinct(x, perm)"]
  shape: lengths(x, perm)
  view: (x -> out)
  legacy_names: {perm: axis}
  calls:
    aten: ["permute.default(x, perm)", "t.default if perm == [1, 0]", "transpose.int via swap_axes(x, perm)"]
    onnx: Transpose(x, perm=from_front(perm, x) or none)
    array_api:
      - permute_dims(x, from_front(perm, x))
      - moveaxis via move_axes(x, perm)
      - matrix_transpose if perm == [1, 0]
      - linalg.matrix_transpose if perm == [1, 0]
    paddle: transpose(x, perm)
    jax: numpy.transpose(x, perm)
    paddle_lite: transpose2(x, axis=from_front(perm, x))
