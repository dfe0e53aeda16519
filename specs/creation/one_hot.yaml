- op: one_hot
  like: creation
  doc: For each index in x a vector along a new axis, which holds on_value at that index and off_value elsewhere.
  args: >
    (Tensor x, int num_classes, int axis = -1, Scalar on_value = 1, Scalar off_value = 0,
    DataType dtype = DataType::FLOAT32)
  dtypes: [float, int]
  inputs:
    x:
      shape: "[*batch]"
      dtypes: [int64, int32]
      range: [0, num_classes - 1]
  draw:
    num_classes: max(length(), 1)
    axis: one_of(-1, between(-rank(x) - 1, rank(x)))
    on_value: one_of(1, 3, 0.9 if "float" in dtype else 100)
    off_value: one_of(0, 2, 0.025 if "float" in dtype else 1)
  requires: -rank(x) - 1 <= axis <= rank(x)
  # torch takes the count from the values if it is -1.
  unspecified: num_classes < 1
  shape: insert(x, axis, num_classes)
  calls:
    aten: one_hot.default via one_hot(x, num_classes, dtype)
    onnx: OneHot via one_hot(x, num_classes, axis, on_value, off_value, dtype)
    paddle: nn.functional.one_hot(x, num_classes) if dtype == "float32"
    jax: nn.one_hot(x, num_classes, dtype=dtype, axis=axis)
