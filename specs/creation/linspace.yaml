- op: linspace
  like: creation
  doc: Evenly spaced numbers from start to stop. The first is start, and with `endpoint` the last is stop.
  args: (Scalar start, Scalar stop, int num, bool endpoint = true, DataType dtype = DataType::FLOAT32)
  dtypes: [float, complex]
  on_request: [complex]
  draw:
    start: [0, 0, 1, -1, 0.1, -2.5, 1000.1]
    stop: [1, 1, 0, 0.1, -3, 6.283185307179586, 1000]
    num: length()
  unspecified: not all(abs(end) <= highest(dtype) / 2 for end in [start, stop])
  shape: "[num]"
  accuracy: {model: function, scale: creation.linspace_scale}
  stored: 0
  calls:
    aten: linspace.default(start, stop, num, dtype=dtype)
    array_api: linspace(start, stop, num, dtype=dtype, endpoint=endpoint)
    paddle: linspace(start, stop, num, dtype)
    jax: numpy.linspace(start, stop, num, endpoint, dtype=dtype)
