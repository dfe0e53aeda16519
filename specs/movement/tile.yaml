- op: tile
  like: movement
  doc: x repeated along each axis. The shorter of its shape and repeat_times gets ones in front.
  args: (Tensor x, IntArray repeat_times)
  let:
    padded: "[*[1] * (len(repeat_times) - rank(x)), *x]"
    repeats: "[*[1] * (rank(x) - len(repeat_times)), *repeat_times]"
  draw:
    repeat_times: "[0 if between(0, 29) == 0 else one_of(1, 1, 2, 2, 3) for i in range(rank(x) + one_of(0, 0, -1, 1))]"
  requires: all(n >= 0 for n in repeat_times)
  # Paddle documents positive counts.
  may_refuse: 0 in repeat_times
  shape: "[n * times for n, times in zip(padded, repeats)]"
  calls:
    aten: ["tile.default(x, repeat_times)", "repeat.default(x, repeat_times) if len(repeat_times) >= rank(x)"]
    onnx:
      - Tile(x, repeat_times) if len(repeat_times) == rank(x)
      - Tile(x, [1] * (rank(x) - len(repeat_times)) + repeat_times) if len(repeat_times) < rank(x)
      - via tile(x, repeat_times) if len(repeat_times) > rank(x)
    array_api: tile(x, repeat_times)
    paddle: tile(x, repeat_times)
    jax: numpy.tile(x, repeat_times)
    paddle_lite: tile(x, repeat_times=repeat_times)
