- op: global_max_pool
  like: global_pooling
  doc: >
    The largest element of each plane of x [batch, channels, ...], whose axes are kept with length 1; NaN if any is
    NaN.
  accuracy: exact
  kinks: ties(x)
  calls:
    onnx: GlobalMaxPool
    aten: via global_max_pool
    paddle_lite: pool2d via pool_planes(x, "max", none) if rank(x) == 4
