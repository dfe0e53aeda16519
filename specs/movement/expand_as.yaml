- op: expand_as
  doc: x broadcast to the shape of y, whose values do not count.
  aliases: [expand_as_v2]
  args: (Tensor x, Tensor y)
  output: Tensor(out)
  dtypes: [all]
  inputs:
    x: "[one_of(n, n, 1) for n in [*dims]]"
    y: "[*[length() for i in range(one_of(0, 0, 1, 1, 2))], *[length() if n == 1 else n for n in x]]"
  requires: ["rank(x) <= rank(y)", "all(n == 1 or n == m for n, m in zip(x, y[rank(y) - rank(x):]))"]
  shape: y
  reference: movement.expand_as
  accuracy: copy
  view: (x -> out)
  backward: expand_as_grad
  legacy_names: {x: X, y: Y, out: Out}
