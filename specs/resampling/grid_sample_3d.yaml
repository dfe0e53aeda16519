- op: grid_sample_3d
  like: grid_sampling
  doc: >
    x [batch, channels, depth, height, width] sampled at the points (x, y, z) of grid [batch, ..., 3]. -1 and 1 are
    the centres of the outer elements with align_corners, and else their outer edges. Outside, x is zeros, its border,
    or its reflection. A tie for the nearest element goes to the even one.
  let: {n: 3}
  draw:
    mode: [bilinear, bilinear, nearest]
  calls:
    aten: >
      grid_sampler_3d.default(x, grid, index(mode, ["bilinear", "nearest", "bicubic"]),
      index(padding_mode, ["zeros", "border", "reflection"]), align_corners)
    aten_backward: grid_sampler_3d_backward.default
