- op: adaptive_avg_pool1d
  like: adaptive_average_pooling
  doc: >
    The mean of each of output_size windows of x [batch, channels, length]. Along an axis of length m with k windows,
    window i runs from floor(i m / k) up to ceil((i + 1) m / k).
  let: {n: 1}
  calls:
    aten: adaptive_avg_pool1d.default(x, output_size)
    aten_backward: _adaptive_avg_pool2d_backward.default
    paddle: nn.functional.adaptive_avg_pool1d(x, output_size[0])
