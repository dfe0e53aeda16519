- op: ones
  like: constant
  doc: A tensor of ones.
  calls:
    aten:
      - ones.default(shape, dtype=dtype)
      - new_ones.default via new_ones(shape, dtype)
    onnx: via constant_of_shape(shape, 1, dtype)
    array_api: ones(shape, dtype=dtype)
    paddle: ones(shape, dtype)
    jax: numpy.ones(shape, dtype)
