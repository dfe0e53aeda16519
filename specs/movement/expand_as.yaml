- op: expand_as
  like: movement
  doc: x broadcast to the shape of y, whose values do not count.
  aliases: [expand_as_v2]
  args: (Tensor x, Tensor y)
  inputs:
    x: "[one_of(n, n, 1) for n in [*dims]]"
    y: "[*[length() for i in range(one_of(0, 0, 1, 1, 2))], *[length() if n == 1 else n for n in x]]"
  requires: ["rank(x) <= rank(y)", "all(n == 1 or n == m for n, m in zip(x, y[rank(y) - rank(x):]))"]
  shape: y
  view: (x -> out)
  legacy_names: {y: Y}
  calls: {aten: expand_as.default, onnx: Expand via expand_as, array_api: "broadcast_to(x, shape(y))",
          paddle: expand_as, jax: "numpy.broadcast_to(x, shape(y))", paddle_lite: "expand_v2(x, shape=shape(y))"}
