- op: pad
  like: movement
  doc: >
    x with more elements around it. paddings has the widths before and after each axis, from the first axis on.
    The mode constant adds pad_value, and there a negative width crops. reflect mirrors x about its first and last
    element, replicate repeats those, and circular goes on from the other end.
  args: (Tensor x, int[] paddings, Scalar pad_value = 0, str mode = "constant")
  let:
    sides: zip(paddings[::2], x, paddings[1::2])
  inputs:
    x: '[*dims] if mode == "constant" else one_of([*dims], [*dims, short(2, 4)], [*dims, short(2, 4), short(2, 4)][-5:])'
  draw:
    # The other modes mostly leave a batch and the channels alone.
    paddings: >
      [[0 if i // 2 < min(kept, rank(x) - 1) else min(one_of(0, 1, 1, 2, 3, 9), max(x[i // 2] - spare, 0), 9 * x[i // 2])
      for i in range(2 * rank(x))] for kept, spare in [[one_of(2, 2, 2, 2, 1, 0), one_of(1, 1, 1, 1, 0, -9)]]][0]
      if mode != "constant" else
      [one_of(0, 0, 0, 1, 1, 2, 3) for i in range(2 * rank(x))] if one_of(1, 1, 0) else
      [max(one_of(-1, 0, -2, 1, 2), -((x[i // 2] + i % 2) // 2)) for i in range(2 * rank(x))]
    pad_value: element()
    mode: [constant, constant, reflect, replicate, circular]
  requires: mode == "constant" or all(n > 0 or before + after == 0 for before, n, after in sides)
  unspecified:
    # Each framework has its own reading of a shorter list.
    - rank(x) == 0 or len(paddings) != 2 * rank(x)
    # Neither torch nor ONNX says what it is to crop more than there is, or whether the crop comes before a mirror.
    - any(min(before, 0) + n + min(after, 0) < 0 for before, n, after in sides)
    - mode != "constant" and min(paddings) < 0
  # torch and ONNX crop, and NumPy refuses to. NumPy mirrors and wraps many times over, and torch refuses to.
  may_refuse: >
    any(n < 0 for n in paddings) or (mode in ["reflect", "circular"] and
    any(max(before, after) > n - (mode == "reflect") for before, n, after in sides))
  shape: "[before + n + after for before, n, after in sides]"
  calls:
    aten: >
      constant_pad_nd.default | reflection_pad1d.default | reflection_pad2d.default | reflection_pad3d.default |
      replication_pad1d.default | replication_pad2d.default | replication_pad3d.default
      via pad(x, paddings, pad_value, mode)
    aten_backward:
      - reflection_pad1d_backward.default
      - reflection_pad2d_backward.default
      - reflection_pad3d_backward.default
      - replication_pad1d_backward.default
      - replication_pad2d_backward.default
      - replication_pad3d_backward.default
      - slice_backward.default
    onnx: Pad via pad(x, paddings, pad_value, mode)
    paddle: nn.functional.pad via pad(x, paddings, pad_value, mode)
    jax: numpy.pad via pad(x, paddings, pad_value, mode)
    paddle_lite: pad via pad(x, paddings, pad_value)
