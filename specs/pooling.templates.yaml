# What pools share. A spec gives the let `n`, the number of axes after the batch and the channels.

- template: pooling
  like: tensor_op
  let:
    ends: end_paddings or paddings
    reach: "[dilations[i] * (kernel_size[i] - 1) + 1 for i in range(n)]"
    least: "[max(reach[i] - paddings[i] - ends[i], min(dilations[i], reach[i])) for i in range(n)]"
    spare: "[x[i + 2] + paddings[i] + ends[i] - reach[i] for i in range(n)]"
    steps: "[(spare[i] + (strides[i] - 1 if ceil_mode else 0)) // strides[i] for i in range(n)]"
    # The steps to the last window that starts before the end of x.
    inside: "[(x[i + 2] + paddings[i] - 1) // strides[i] for i in range(n)]"
    overhangs: ceil_mode and starts_inside
  inputs:
    x: >
      [short(1, 2) if width else 0, channels if width < 17 else min(channels, 2),
      *[least[i] + short(0, 5 - n) for i in range(n - 1)], least[-1] + (width - 1 if width > 2 else 0)]
  draw:
    # A width of 1 gives an input of one column, and a width of 2 a single window along that axis.
    kernel_size: "[1 if width == 1 and i == n - 1 else one_of(1, 2, 2, 3, 3, [7, 4, 2][n - 1]) for i in range(n)]"
    strides: "[one_of(1, 2, 2, 3) for i in range(n)]"
    paddings: "[between(0, length - 1 if end_paddings else length // 2) for length in kernel_size]"
    dilations: "one_of([1] * n, [1] * n, [one_of(1, 2, 2, 3) for i in range(n)])"
    end_paddings: "one_of([], [], [between(0, length - 1) for length in kernel_size])"
  requires:
    - rank(x) == n + 2
    - min(kernel_size) > 0 and min(strides) > 0 and min(dilations) > 0
    - all((steps[i] if overhangs else spare[i]) >= 0 for i in range(n))
  unspecified:
    # Frameworks give meanings of their own to these, and a window of padding alone has no value.
    - rank(x) == n + 1 or 0 in x[1:]
    - any(len(one) != n for one in [kernel_size, strides, paddings, ends, dilations]) or min(paddings + ends) < 0
    - any(max(paddings[i], ends[i]) > max(reach[i] - 1 if end_paddings else kernel_size[i] // 2, 0) for i in range(n))
    - any(paddings[i] > 0 and dilations[i] > x[i + 2] for i in range(n))
    # A first window that is larger than the padded input, or a last one that holds no element, which Paddle keeps.
    - ceil_mode and not starts_inside and min(strides) > 0 and any(spare[i] < 0 <= steps[i] for i in range(n))
    - ceil_mode and not starts_inside and min(strides) > 0 and any(steps[i] > inside[i] for i in range(n))
  shape: "[x[0], x[1], *[(min(steps[i], inside[i]) if overhangs else steps[i]) + 1 for i in range(n)]]"
  legacy_names: {x: X, kernel_size: ksize, out: Out}

- template: max_pooling
  like: pooling
  dtypes: [float, int]
  on_request: [int]
  reference: windows.max_pool
  accuracy: exact
  kinks: ties(x)
  calls:
    aten: <op>.default via max_pool(x, kernel_size, strides, paddings, ceil_mode, dilations, starts_inside)
    onnx: MaxPool via max_pool(x, kernel_size, strides, paddings, ceil_mode, dilations, end_paddings, starts_inside)
    paddle: nn.functional.<op>(x, kernel_size, strides, paddings, ceil_mode=ceil_mode)
    jax: lax.reduce_window via max_pool(x, kernel_size, strides, paddings, dilations, end_paddings)

- template: max_pooling_with_index
  like: max_pooling
  output: Tensor(out), Tensor(indices)
  on_request: null
  draw:
    indexing: [plane, tensor, tensor_column_major]
  out_dtype: {indices: int64}
  reference: pooling.max_pool_with_index
  # Ties have several right indices, so `verify` judges them.
  unjudged: {indices: true}
  verify: pooling.verify_max_pool
  legacy_names: {indices: Mask}
  calls:
    onnx: >
      MaxPool via max_pool_with_index(x, kernel_size, strides, paddings, ceil_mode, dilations, end_paddings,
      starts_inside, indexing)
    jax: null

- template: average_pooling
  like: pooling
  reference: windows.avg_pool
  draw: {divisor_override: "one_of(0, 0, 0, 1, 5)"}
  accuracy:
    model: sum
    length: numel(kernel_size)
  # The sum, and 1 over the count.
  stored: 2 * abs(out)
  gradient_stored: 0
  let: {planes: "range(2, n + 2)"}
  # A window's sum may overflow before it is divided.
  unjudged: sum(abs(x) if isfinite(x) else 0, planes) * narrowing > largest * (1 - 4 * eps)
  calls:
    aten: >
      <op>.default via avg_pool(x, kernel_size, strides, paddings, ceil_mode, exclusive, divisor_override,
      starts_inside)
    onnx: >
      AveragePool via avg_pool(x, kernel_size, strides, paddings, ceil_mode, exclusive, dilations, end_paddings,
      starts_inside)
    paddle: nn.functional.<op>(x, kernel_size, strides, paddings, ceil_mode=ceil_mode, exclusive=exclusive)

- template: norm_pooling
  like: pooling
  reference: pooling.lp_pool
  draw:
    norm_type: [2, 1, 3, 4, 1.5]
  assumes: 0 < norm_type < inf
  accuracy:
    # The rounding of 1 / norm_type is magnified by log(out).
    scale: out * (1 + (0 if norm_type in [1, 2, 4] else abs(log(out)) * min(1, 2 ** -23 / eps)))
    length: numel(kernel_size)
  stored: 2 * abs(out)
  gradient_stored: pooling.norm_slopes
  unjudged: pooling.infinity_meets_nan
  kinks: x == 0
  # The tip of a cone, and the cusps of an order below 1.
  singular: (norm_type != 1 and any(out == 0)) or (norm_type < 1 and any(x == 0))
  calls:
    onnx: >
      LpPool via lp_pool(x, kernel_size, strides, paddings, ceil_mode, norm_type, dilations, end_paddings,
      starts_inside)

- template: max_unpooling
  like: tensor_op
  args: (Tensor x, Tensor indices, int[] output_size, str indexing = "plane")
  let:
    places: numel(output_size) * (1 if indexing == "plane" else x[0] * x[1])
  inputs:
    x: >
      [short(1, 2) if width else 0, channels if width < 17 else min(channels, 2),
      *[short(1, 3) for i in range(n - 1)], width or 1]
    indices: {shape: x, dtypes: [int64], range: [0, places - 1], drawn_by: pooling.usual_indices}
  draw:
    output_size: "[length * one_of(2, 2, 3, 8) + one_of(0, 0, 1) for length in x[2:]]"
    indexing: [plane, tensor]
  requires: ["rank(x) == n + 2", "indices == x", "min(output_size) > 0"]
  unspecified: ["rank(x) == n + 1 or 0 in x[1:]", "len(output_size) != n"]
  shape: "[x[0], x[1], *output_size]"
  reference: pooling.max_unpool
  accuracy: copy
  unjudged: pooling.contested
  verify: pooling.verify_max_unpool
  # Which of the elements that share an index reaches the output is open.
  singular: pooling.has_repeats
  calls:
    onnx: MaxUnpool via max_unpool(x, indices, output_size, indexing)
    paddle: nn.functional.<op> via max_unpool(x, indices, output_size)

- template: adaptive_pooling
  like: tensor_op
  args: (Tensor x, int[] output_size)
  inputs:
    x: >
      [short(1, 2) if width else 0, channels if width < 17 else min(channels, 2),
      *[short(1, 11 - 2 * n) for i in range(n - 1)], width + short(0, 4) if width > 1 else 1]
  draw:
    output_size: >
      one_of([1] * n, [one_of(1, 2, 3, 7, between(1, length), length + 1) for length in x[2:]],
      [between(1, length) for length in x[2:]])
  requires: ["rank(x) == n + 2", "min(output_size) > 0"]
  unspecified: ["rank(x) == n + 1 or 0 in x[1:]", "len(output_size) != n or 0 in output_size"]
  shape: "[x[0], x[1], *output_size]"

- template: adaptive_average_pooling
  like: adaptive_pooling
  let: {planes: "range(2, n + 2)"}
  reference: pooling.adaptive_avg_pool
  accuracy:
    model: sum
    length: numel([min(x[i + 2] // output_size[i] + 2, x[i + 2]) for i in range(n)])
  # The sum, and 1 over the count.
  stored: 2 * abs(out)
  gradient_stored: 0
  # A window's sum may overflow before it is divided.
  unjudged: sum(abs(x) if isfinite(x) else 0, planes) * narrowing > largest * (1 - 4 * eps)
  calls: {paddle: "nn.functional.<op>(x, output_size)"}

- template: adaptive_max_pooling
  like: adaptive_pooling
  output: Tensor(out), Tensor(indices)
  intermediate: indices
  out_dtype: {indices: int64}
  reference: pooling.adaptive_max_pool
  accuracy: exact
  # Ties have several right indices, so `verify` judges them.
  unjudged: {indices: true}
  verify: pooling.verify_adaptive_max_pool
  kinks: ties(x)
  calls:
    aten: <op>.default(x, output_size) -> out, indices
    paddle: nn.functional.<op> via adaptive_max_pool(x, output_size)

- template: global_pooling
  like: tensor_op
  args: (Tensor x)
  let: {planes: "range(2, rank(x))"}
  inputs:
    x: "[short(1, 3) if width else 0, channels, *[short(1, 4) for i in range(one_of(0, 1, 1, 2))], width or 1]"
  requires: rank(x) >= 3
  unspecified: ["rank(x) == 2", "0 in x[1:]"]
  shape: "[x[0], x[1], *[1 for length in x[2:]]]"
