- op: adaptive_avg_pool2d
  like: adaptive_average_pooling
  doc: >
    The mean of each of output_size windows of x [batch, channels, height, width]. Along an axis of length m with k
    windows, window i runs from floor(i m / k) up to ceil((i + 1) m / k).
  let: {n: 2}
  calls:
    aten: ["adaptive_avg_pool2d.default(x, output_size)", "_adaptive_avg_pool2d.default(x, output_size)"]
    aten_backward: _adaptive_avg_pool2d_backward.default
    paddle_lite: pool2d via pool_planes(x, "avg", output_size)
