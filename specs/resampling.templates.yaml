# What resampling ops share. A spec gives the let `n`, the number of axes after the batch and the channels.

- template: interpolation
  like: tensor_op
  inputs:
    x: >
      [short(1, 2) if width else 0, channels if width < 17 else min(channels, 2),
      *[short(1, 10 - 2 * n) for i in range(n - 1)], width + short(0, 4) if width > 1 else 1]
  draw:
    size: >
      one_of([2 * length for length in x[2:]], [max(length // 2, 1) for length in x[2:]],
      [between(1, 2 * length + 1) for length in x[2:]],
      [one_of(1, length, 3 * length, between(1, length), between(length, 3 * length)) for length in x[2:]])
    scale: >
      one_of([], [], [size[i] / x[i + 2] for i in range(n)],
      [(size[i] + one_of(0.25, 0.5, 0.9)) / x[i + 2] for i in range(n)])
    align_corners: [false, false, true]
    coordinate_mode: [half_pixel, half_pixel, half_pixel, asymmetric, pytorch_half_pixel, half_pixel_symmetric]
  requires: ["rank(x) == n + 2", "min(size) > 0"]
  unspecified:
    - 0 in x[1:] or len(size) != n or len(scale) not in [0, n]
    # A scale stands beside the size that follows from it, rounded down or to the nearest.
    - any(scale[i] <= 0 or not -0.501 < scale[i] * x[i + 2] - size[i] < 1.001 for i in range(len(scale)))
  shape: "[x[0], x[1], *size]"
  legacy_names: {x: X, out: Out}

- template: nearest_interpolation
  like: interpolation
  args: >
    (Tensor x, int[] size, float[] scale = {}, bool align_corners = false, str coordinate_mode = "asymmetric",
    str nearest_mode = "floor")
  dtypes: [float, uint8, int8, int32]
  on_request: [uint8, int8, int32]
  draw:
    align_corners: [false, false, false, false, true]
    coordinate_mode: [asymmetric, asymmetric, half_pixel, half_pixel, half_pixel, pytorch_half_pixel, half_pixel_symmetric]
    nearest_mode: one_of(usual, usual, one_of("floor", "ceil", "round_prefer_floor", "round_prefer_ceil"))
  let:
    # The rounding that most frameworks pair with these coordinates.
    usual: ("floor" if coordinate_mode == "asymmetric" else "round_prefer_ceil")
  requires:
    - rank(x) == n + 2
    - min(size) > 0
    - nearest_mode in ["floor", "ceil", "round_prefer_floor", "round_prefer_ceil"]
  reference: interpolation.nearest
  accuracy: copy
  unjudged: interpolation.at_a_boundary
  verify: interpolation.verify_nearest
  calls:
    onnx: Resize via resize_nearest(x, size, scale, align_corners, coordinate_mode, nearest_mode)
    paddle: nn.functional.interpolate via resize_nearest(x, size, scale)
    jax: >
      image.resize via resize(x, size, "nearest", false)
      if coordinate_mode == "half_pixel" and nearest_mode == "round_prefer_ceil"

- template: filtered_interpolation
  like: interpolation
  args: >
    (Tensor x, int[] size, float[] scale = {}, bool align_corners = false, str coordinate_mode = "half_pixel",
    bool antialias = false, bool exclude_outside = false)
  draw:
    antialias: [false, false, true]
    exclude_outside: one_of(antialias, antialias, antialias, not antialias)
  reference: interpolation.filtered
  accuracy:
    scale: interpolation.scale
    length: numel([2 * (x[i + 2] // size[i] + 1) if antialias else 2 for i in range(n)])
    intermediates: interpolation.partial_sums
  stored: interpolation.stored
  gradient_stored: 0
  unjudged: interpolation.unjudged
  calls:
    onnx: Resize via resize_linear(x, size, scale, align_corners, coordinate_mode, antialias, exclude_outside)
    paddle: nn.functional.interpolate via resize_linear(x, size, scale, align_corners, coordinate_mode)
    jax: image.resize via resize(x, size, "linear", antialias) if exclude_outside or not antialias

- template: grid_sampling
  like: tensor_op
  args: (Tensor x, Tensor grid, str mode = "bilinear", str padding_mode = "zeros", bool align_corners = true)
  inputs:
    x: >
      [short(1, 2) if points else 0, channels if max(points, width) < 17 else min(channels, 2),
      *[short(1, 8 - 2 * n) for i in range(n - 1)], width or 1]
    grid:
      shape: "[x[0], *[short(1, 2) for i in range(n - 1)], points or 1, n]"
      drawn_by: grids.usual_points
  draw:
    padding_mode: [zeros, border, reflection]
  requires: ["rank(x) == n + 2 and rank(grid) == n + 2", "grid[0] == x[0]", "grid[-1] == n"]
  unspecified: 0 in x[1:]
  shape: "[x[0], x[1], *grid[1:-1]]"
  reference: grids.grid_sample
  accuracy: {scale: grids.scale, intermediates: grids.partial_sums}
  stored: grids.stored
  unjudged: grids.unjudged
  verify: grids.verify_grid_sample
  singular: {grid: grids.at_a_knot}
  cancelling_terms: {grid: grids.slope_terms}
  gradient_stored: 0
  legacy_names: {x: X, grid: Grid, out: Output}
  calls:
    onnx: GridSample via grid_sample(x, grid, mode, padding_mode, align_corners)
    paddle: nn.functional.grid_sample(x, grid, mode, padding_mode, align_corners) if mode != "bicubic"

- template: affine_grids
  like: tensor_op
  args: (Tensor theta, int[] output_shape, bool align_corners = true)
  let: {least: 2 if align_corners else 1}
  inputs:
    theta: "[batch, n, n + 1]"
  draw:
    output_shape: "[theta[0], one_of(1, 3), *[max(short(1, 5), least) for i in range(n - 1)], max(length(), least)]"
  requires: ["theta[1:] == [n, n + 1]", "output_shape[0] == theta[0]", "min(output_shape[1:]) > 0"]
  # One element has no two corners to align.
  unspecified: ["len(output_shape) != n + 2 or 0 in output_shape", "align_corners and 1 in output_shape[2:]"]
  shape: "[theta[0], *output_shape[2:], n]"
  reference: grids.affine_grid
  accuracy: {scale: grids.affine_scale, intermediates: grids.affine_partial_sums}
  stored: grids.affine_stored
  gradient_stored: 0
  unjudged: grids.affine_unjudged
  legacy_names: {theta: Theta, out: Output}
  calls:
    aten: affine_grid_generator.default(theta, output_shape, align_corners)
    onnx: AffineGrid(theta, output_shape, align_corners=align_corners)
    paddle: nn.functional.affine_grid via affine_grid(theta, output_shape, align_corners)

- template: region_pooling
  like: tensor_op
  let:
    # How far from the origin a box may reach. This bounds the work.
    farthest: (4 * max(x[2], x[3]) + 64) / spatial_scale
  inputs:
    x: "[short(1, 3), channels if width < 17 else min(channels, 2), short(1, 9), width + short(0, 6) if width > 1 else 1]"
    boxes:
      shape: "[one_of(1, 2, 3, 5) if width else 0, 4]"
      range: [-farthest, farthest]
      drawn_by: regions.usual_boxes
    batch_indices: {shape: "boxes[:1]", dtypes: [int64], range: [0, "x[0] - 1"]}
  draw:
    pooled_height: [1, 2, 3, 7]
    pooled_width: [1, 2, 3, 7]
    spatial_scale: [1, 0.5, 0.25, 0.0625, 0.3]
  requires:
    - rank(x) == 4
    - rank(boxes) == 2 and boxes[1] == 4
    - batch_indices == boxes[:1]
    - pooled_height > 0 and pooled_width > 0
  unspecified: 0 in x or spatial_scale <= 0
  shape: "[boxes[0], x[1], pooled_height, pooled_width]"
  reference: regions.<op>
  # No framework differentiates the boxes.
  singular: {boxes: true}
  legacy_names: {x: X, boxes: ROIs, out: Out}
