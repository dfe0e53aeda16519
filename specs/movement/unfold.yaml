- op: unfold
  like: movement
  doc: The sliding blocks of images [N, C, H, W], padded with zeros, as the columns of [N, C * block size, blocks].
  args: (Tensor x, int[] kernel_sizes, int[] strides = {1, 1}, int[] paddings = {0, 0}, int[] dilations = {1, 1})
  dtypes: [all]
  on_request: [bool, int]
  let:
    room: "[n + 2 * padding for n, padding in zip(x[2:], paddings)]"
    slack: "[n - dilation * (size - 1) - 1 for n, size, dilation in zip(room, kernel_sizes, dilations)]"
  inputs:
    x: insert([channels, height, width], 0, batch)
  draw:
    kernel_sizes: "[between(1, min((n - 1) // dilation + 1, 4)) for n, dilation in zip(room, dilations)]"
    strides: "[one_of(1, 1, 2, 3), one_of(1, 2)]"
    paddings: "[one_of(0, 0, 1, 2), one_of(0, 1)]"
    dilations: "[one_of(1, 1, 2), one_of(1, 1, 2, 3)]"
  requires: ["min([*kernel_sizes, *strides, *dilations]) > 0", "min(paddings) >= 0", "all(n >= 0 for n in slack)"]
  # Python APIs take an image with no batch, and lists of other lengths, each in its own way.
  unspecified: ["rank(x) != 4", "any(len(one) != 2 for one in [kernel_sizes, strides, paddings, dilations])"]
  # Frameworks document that only the batch may be empty.
  may_refuse: 0 in x[1:]
  shape: "[x[0], x[1] * numel(kernel_sizes), numel([n // stride + 1 for n, stride in zip(slack, strides)])]"
  reference: blocks.unfold
  legacy_names: {out: Y}
  calls:
    aten: im2col.default(x, kernel_sizes, dilations, paddings, strides)
    paddle: nn.functional.unfold(x, kernel_sizes, strides, paddings, dilations)
    paddle_lite: unfold(x, kernel_sizes=kernel_sizes, strides=strides, paddings=paddings * 2, dilations=dilations)
