- op: bicubic_interp
  like: filtered_interpolation
  doc: >
    x [batch, channels, height, width] resized to size, by Keys's cubic filter along each axis. Output i lies at (i +
    0.5) / s - 0.5 in half_pixel mode and at i / s in asymmetric mode, where s is the scale if that is given, and else
    size / length. With align_corners the first and last elements coincide instead. Past the edges their elements
    repeat, or with exclude_outside the other weights are scaled up. antialias stretches the filter by 1 / s where
    that exceeds 1.
  args: >
    (Tensor x, int[] size, float[] scale = {}, bool align_corners = false, str coordinate_mode = "half_pixel",
    bool antialias = false, bool exclude_outside = false, float cubic_coeff_a = -0.75)
  let: {n: 2}
  draw:
    cubic_coeff_a: one_of(-0.5, -0.5, -0.5, -0.75) if antialias else one_of(-0.75, -0.75, -0.75, -0.5)
  calls:
    aten: >
      upsample_bicubic2d.default | upsample_bicubic2d.vec | _upsample_bicubic2d_aa.default | _upsample_bicubic2d_aa.vec
      via resize_cubic(x, size, scale, align_corners, antialias, exclude_outside, cubic_coeff_a)
    aten_backward: [_upsample_bicubic2d_aa_backward.default, upsample_bicubic2d_backward.default]
    onnx: Resize via resize_cubic(x, size, scale, align_corners, coordinate_mode, antialias, exclude_outside, cubic_coeff_a)
    paddle: nn.functional.interpolate via resize_cubic(x, size, scale, align_corners)
    jax: image.resize via resize(x, size, "cubic", antialias) if exclude_outside and cubic_coeff_a == -0.5
