- op: trilinear_interp
  like: filtered_interpolation
  doc: >
    x [batch, channels, depth, height, width] resized to size, linearly along each axis. Output i lies at (i + 0.5) /
    s - 0.5 in half_pixel mode and at i / s in asymmetric mode, where s is the scale if that is given, and else size /
    length. With align_corners the first and last elements coincide instead. Past the edges their elements repeat, or
    with exclude_outside the other weights are scaled up. antialias stretches the filter by 1 / s where that exceeds
    1.
  let: {n: 3}
  calls:
    aten: upsample_trilinear3d.default | upsample_trilinear3d.vec via resize_linear(x, size, scale, align_corners)
    aten_backward: [upsample_trilinear3d_backward.default]
