- op: full
  like: constant
  doc: A tensor with every element set to value.
  args: (IntArray shape, Scalar value, DataType dtype = DataType::FLOAT32)
  draw:
    shape: one_of(dims(), dims(), dims(), dims(), dims(), [])
    value: element()
  calls:
    aten:
      - scalar_tensor.default(value, dtype=dtype) if shape == []
      - full.default(shape, value, dtype=dtype)
      - new_full.default via new_full(shape, value, dtype)
    onnx: ConstantOfShape via constant_of_shape(shape, value, dtype)
    array_api: full(shape, value, dtype=dtype)
    paddle: full(shape, value, dtype)
    jax: numpy.full(shape, value, dtype)
