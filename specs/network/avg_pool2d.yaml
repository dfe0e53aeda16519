- op: avg_pool2d
  doc: >
    The mean of each window of x [batch, channels, height, width]. Padding counts as zeros, or if exclusive not at all.
    With ceil_mode, a last window may reach past the padding.
  args: >
    (Tensor x, int[] kernel_size, int[] strides, int[] paddings = {0, 0}, bool ceil_mode = false,
    bool exclusive = true)
  output: Tensor(out)
  dtypes: [float]
  let:
    spare: "[x[i + 2] + 2 * paddings[i] - kernel_size[i] for i in range(2)]"
    steps: "[(spare[i] + (strides[i] - 1 if ceil_mode else 0)) // strides[i] for i in range(2)]"
  inputs:
    x: >
      [between(1, 2) if width else 0, min(channels, 65) if width < 17 else 2,
      max(kernel_size[0] - 2 * paddings[0], 1) + between(0, 3),
      max(kernel_size[1] - 2 * paddings[1], 1) + min(max(width - 1, 0), 1024)]
  draw:
    kernel_size: "[one_of(1, 2, 2, 3, 3, 4) for i in range(2)]"
    strides: "[one_of(1, 2, 2, 3) for i in range(2)]"
    paddings: "[between(0, length // 2) for length in kernel_size]"
  requires: ["rank(x) == 4", "min(kernel_size) > 0 and min(strides) > 0", "spare[0] >= 0 and spare[1] >= 0"]
  unspecified:
    - rank(x) == 3 or 0 in x[1:]
    - len(kernel_size) != 2 or len(strides) != 2 or len(paddings) != 2
    - any(paddings[i] < 0 or paddings[i] > max(kernel_size[i] // 2, 0) for i in range(2))
    # torch's documented formula has one window here, although it is larger than the padded input.
    - ceil_mode and min(strides) > 0 and any(spare[i] < 0 <= steps[i] for i in range(2))
    # The last window would hold no element. Paddle keeps it; torch and ONNX drop it.
    - ceil_mode and min(strides) > 0 and any(steps[i] * strides[i] >= x[i + 2] + paddings[i] for i in range(2))
  shape: "[x[0], x[1], steps[0] + 1, steps[1] + 1]"
  reference: windows.avg_pool
  accuracy:
    model: sum
    length: numel(kernel_size)
  # A window's sum may overflow before it is divided.
  unjudged: sum(abs(x) if isfinite(x) else 0, [2, 3]) * narrowing > largest * (1 - 4 * eps)
  backward: avg_pool2d_grad
  legacy_names: {x: X, kernel_size: ksize, out: Out}
