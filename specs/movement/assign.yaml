- op: assign
  like: unary
  doc: A copy of x, in memory of its own.
  dtypes: [all]
  reference: views.assign
  accuracy: copy
  calls:
    aten: clone.default(x, memory_format=ignored(none))
    onnx: Identity
    array_api: asarray(x, copy=true)
    paddle: assign
    jax: numpy.copy
    paddle_lite: assign
