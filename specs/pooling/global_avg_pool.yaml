- op: global_avg_pool
  like: global_pooling
  doc: The mean of each plane of x [batch, channels, ...], whose axes are kept with length 1.
  accuracy: {model: sum, length: "numel(x[2:])"}
  # The sum, and 1 over the count.
  stored: 2 * abs(out)
  gradient_stored: 0
  # The sum may overflow before it is divided.
  unjudged: sum(abs(x) if isfinite(x) else 0, planes) * narrowing > largest * (1 - 4 * eps)
  calls:
    onnx: GlobalAveragePool
    aten: via global_avg_pool
    paddle: via global_avg_pool
    paddle_lite: pool2d via pool_planes(x, "avg", none) if rank(x) == 4
