- op: bilinear_interp
  like: filtered_interpolation
  doc: >
    x [batch, channels, height, width] resized to size, linearly along each axis. Output i lies at (i + 0.5) / s - 0.5
    in half_pixel mode and at i / s in asymmetric mode, where s is the scale if that is given, and else size / length.
    With align_corners the first and last elements coincide instead. Past the edges their elements repeat, or with
    exclude_outside the other weights are scaled up. antialias stretches the filter by 1 / s where that exceeds 1.
  let: {n: 2}
  calls:
    aten: >
      upsample_bilinear2d.default | upsample_bilinear2d.vec | _upsample_bilinear2d_aa.default |
      _upsample_bilinear2d_aa.vec via resize_linear(x, size, scale, align_corners, antialias, exclude_outside)
    aten_backward: [_upsample_bilinear2d_aa_backward.default, upsample_bilinear2d_backward.default]
    paddle_lite: bilinear_interp_v2 via resize(x, "bilinear", size, align_corners)
