- op: arange
  like: creation
  doc: >
    The numbers start + i * step that come before end. Their count is ceil((end - start) / step): exact for integers,
    and worked out in float64 for every float dtype.
  args: (Scalar start, Scalar end, Scalar step = 1, DataType dtype = DataType::FLOAT32)
  dtypes: [float, int]
  let:
    is_float: "'float' in dtype"
    count: ceil((end - start) / step if is_float else -((start - end) // step))
    # Past this a float, or for int64 a double, no longer holds every integer.
    far: "2 ** 53 + 1 if '64' in dtype else 2 ** 24 + 1 if '32' in dtype else 100"
  draw:
    start: one_of(0, 0, 1, -3, 0.5, -2.5, 0.1, 100.1) if is_float else one_of(0, 0, 1, 5, max(-3, lowest(dtype)), far)
    step: one_of(1, 1, 2, -1, 0.5, 0.1, -0.3, 0.001) if is_float else one_of(1, 1, 2, 3, -1, -3)
    # A whole number of steps away, where the count is on the brink, or less than that.
    end: >
      start + step * (length() - one_of(0, 0, 0.25, 0.75)) if is_float
      else start + step * length() - one_of(0, step // 2)
  requires: step != 0
  unspecified:
    - not all(lowest(dtype) <= number <= highest(dtype) for number in [start, end, step])
    - not is_float and any(number % 1 for number in [start, end, step])
  # torch refuses a step that leads away from the end.
  may_refuse: (end - start) * step < 0
  shape: "[max(count, 0)]"
  # Each element is one product and one sum, so an error that grows from element to element fails.
  accuracy: {model: function, scale: abs(start) + abs(out - start)}
  stored: 0
  calls:
    aten:
      - arange.default | arange.start | arange.start_step via arange(start, end, step, dtype)
    onnx: Range via arange(start, end, step, dtype)
    array_api: arange(start, end, step, dtype=dtype)
    paddle: arange(start, end, step, dtype)
    jax: numpy.arange(start, end, step, dtype)
