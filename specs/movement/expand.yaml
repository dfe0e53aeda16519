- op: expand
  like: movement
  doc: x broadcast to a shape. A length of -1 keeps the one that x has there.
  aliases: [broadcast_to, expand_v2]
  args: (Tensor x, IntArray shape)
  let:
    added: len(shape) - rank(x)
  inputs:
    x: "[one_of(n, n, 1) for n in [*dims]]"
  draw:
    shape: >
      [*[length() for i in range(one_of(0, 0, 1, 1, 2))],
      *[one_of(m, m, m, -1) if n == 1 else one_of(n, n, n, -1) for n, m in zip(x, dims)]]
  requires:
    - added >= 0 and all(n >= 0 for n in shape[:added])
    - all(m == -1 or (m >= 0 and (n == 1 or n == m)) for n, m in zip(x, shape[added:]))
  # ONNX also broadcasts the shape against x.
  unspecified: added < 0 or any(m == 1 and n != 1 for n, m in zip(x, shape[added:]))
  shape: "[*shape[:added], *[n if m == -1 else m for n, m in zip(x, shape[added:])]]"
  reference: views.expand
  view: (x -> out)
  calls:
    aten: ["expand.default(x, shape, implicit=ignored(false))", "expand_copy.default(x, shape, implicit=ignored(false))"]
    onnx: Expand via expand(x, shape)
    array_api: broadcast_to(x, shape) if -1 not in shape
    paddle: expand(x, shape)
    jax: numpy.broadcast_to(x, shape) if -1 not in shape
    paddle_lite: expand_v2(x, shape=shape)
