- op: nearest_interp
  like: nearest_interpolation
  doc: >
    x [batch, channels, height, width] resized to size, by the element that nearest_mode rounds each coordinate to.
    Output i lies at (i + 0.5) / s - 0.5 in half_pixel mode and at i / s in asymmetric mode, where s is the scale if
    that is given, and else size / length. With align_corners the first and last elements coincide instead.
  let: {n: 2}
  calls:
    aten: >
      upsample_nearest2d.default | upsample_nearest2d.vec | _upsample_nearest_exact2d.default |
      _upsample_nearest_exact2d.vec via resize_nearest(x, size, scale, coordinate_mode, nearest_mode)
    aten_backward: [_upsample_nearest_exact2d_backward.default, upsample_nearest2d_backward.default]
    paddle_lite: nearest_interp_v2 via resize(x, "nearest", size, false)
