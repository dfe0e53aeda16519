- op: grid_sample
  like: grid_sampling
  doc: >
    x [batch, channels, height, width] sampled at the points (x, y) of grid [batch, ..., 2]. -1 and 1 are the centres
    of the outer elements with align_corners, and else their outer edges. Outside, x is zeros, its border, or its
    reflection. A tie for the nearest element goes to the even one.
  let: {n: 2}
  draw:
    mode: [bilinear, bilinear, nearest, bicubic]
  calls:
    aten: >
      grid_sampler_2d.default(x, grid, index(mode, ["bilinear", "nearest", "bicubic"]),
      index(padding_mode, ["zeros", "border", "reflection"]), align_corners)
    aten_backward: grid_sampler_2d_backward.default
    paddle_lite: >
      grid_sampler(x, Grid=grid, mode=mode, padding_mode=padding_mode, align_corners=align_corners) if mode !=
      "bicubic"
