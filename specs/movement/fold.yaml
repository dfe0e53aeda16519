- op: fold
  like: tensor_op
  doc: The columns of [N, C * block size, blocks] added into images [N, C, H, W], at the places that unfold reads.
  args: >
    (Tensor x, int[] output_sizes, int[] kernel_sizes, int[] strides = {1, 1}, int[] paddings = {0, 0},
    int[] dilations = {1, 1})
  dtypes: [bool, float, complex]
  on_request: [bool]
  let:
    least: "[d * (size - 1) + 1 - 2 * p for size, d, p in zip(kernel_sizes, dilations, paddings)]"
    grid: "[(n - low) // stride + 1 for n, low, stride in zip(output_sizes, least, strides)]"
  inputs:
    x: "[batch, depth * one_of(1, 2, 3, 4), blocks * one_of(1, 2, 3)]"
  draw:
    kernel_sizes: one_of(factors(x[1] or 1, 3)[:2], factors(x[1] or 1, 2)) if x[1] < 40 else factors(2 - x[1] % 2, 2)
    output_sizes: "[low + (n - 1) * s + between(0, s - 1) for n, low, s in zip(factors(x[2], 2), least, strides)]"
    strides: "[one_of(1, 1, 2, 3), one_of(1, 2)]"
    paddings: "[one_of(0, 0, 1, 2), one_of(0, 1)]"
    dilations: "[one_of(1, 1, 2), one_of(1, 1, 2, 3)]"
  requires:
    - min([*output_sizes, *kernel_sizes, *strides, *dilations]) > 0 and min(paddings) >= 0
    - x[1] % numel(kernel_sizes) == 0
    - min(grid) > 0 and x[2] == numel(grid)
  # Python APIs take an image with no batch, and lists of other lengths, each in its own way.
  unspecified: ["rank(x) != 3", "any(len(one) != 2 for one in [output_sizes, kernel_sizes, strides, paddings, dilations])"]
  # Frameworks document that only the batch may be empty.
  may_refuse: x[1] == 0
  shape: "[x[0], x[1] // numel(kernel_sizes), *output_sizes]"
  reference: blocks.fold
  accuracy: {model: sum, length: numel(kernel_sizes), componentwise: true}
  stored: 0
  gradient_stored: 0
  legacy_names: {x: X, out: Y}
  calls:
    aten: col2im.default(x, output_sizes, kernel_sizes, dilations, paddings, strides)
    onnx: Col2Im(x, output_sizes, kernel_sizes, strides=strides, pads=paddings * 2, dilations=dilations)
    paddle: nn.functional.fold(x, output_sizes, kernel_sizes, strides, paddings, dilations)
