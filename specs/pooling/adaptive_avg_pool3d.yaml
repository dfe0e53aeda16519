- op: adaptive_avg_pool3d
  like: adaptive_average_pooling
  doc: >
    The mean of each of output_size windows of x [batch, channels, depth, height, width]. Along an axis of length m
    with k windows, window i runs from floor(i m / k) up to ceil((i + 1) m / k).
  let: {n: 3}
  calls:
    aten: ["adaptive_avg_pool3d.default(x, output_size)", "_adaptive_avg_pool3d.default(x, output_size)"]
    aten_backward: _adaptive_avg_pool3d_backward.default
