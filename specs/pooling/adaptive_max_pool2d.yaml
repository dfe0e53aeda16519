- op: adaptive_max_pool2d
  like: adaptive_max_pooling
  doc: >
    The largest element of each of output_size windows of x [batch, channels, height, width], and its index in its
    plane; NaN if any is NaN. Along an axis of length m with k windows, window i runs from floor(i m / k) up to
    ceil((i + 1) m / k).
  let: {n: 2}
  calls: {aten_backward: adaptive_max_pool2d_backward.default}
