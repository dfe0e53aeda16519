- op: where
  like: binary
  doc: x where the condition holds, else y.
  args: (Tensor condition, Tensor x, Tensor y)
  dtypes: [all]
  inputs:
    condition: {dtypes: [bool]}
  shape: broadcast(condition, x, y)
  accuracy: copy
  legacy_names: {condition: Condition, x: X, y: Y, out: Out}
  calls:
    aten: where.self
    onnx: Where
    array_api: where
    paddle: where
    jax: numpy.where
    paddle_lite: where(x, y, Condition=condition) if shape(condition) == shape(x) == shape(y)
