- op: zeros
  like: constant
  doc: A tensor of zeros.
  calls:
    aten:
      - zeros.default(shape, dtype=dtype)
      - new_zeros.default via new_zeros(shape, dtype)
    onnx: via constant_of_shape(shape, 0, dtype)
    array_api: zeros(shape, dtype=dtype)
    paddle: zeros(shape, dtype)
    jax: numpy.zeros(shape, dtype)
