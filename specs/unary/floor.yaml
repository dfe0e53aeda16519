- op: floor
  like: rounding
  doc: The largest whole number that is at most x.
  dtypes: [float, int]
  on_request: [int]
  precise: mpmath.floor
  calls: {aten: floor.default, onnx: Floor, array_api: floor, paddle: floor, jax: numpy.floor, paddle_lite: floor}
