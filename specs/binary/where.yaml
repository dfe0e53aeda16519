- op: where
  doc: x where the condition holds, else y.
  args: (Tensor condition, Tensor x, Tensor y)
  output: Tensor(out)
  dtypes: [all]
  elementwise: true
  inputs:
    condition: {dtypes: [bool]}
  shape: broadcast(condition, x, y)
  reference: binary.where
  accuracy: copy
  backward: where_grad
  legacy_names: {condition: Condition, x: X, y: Y, out: Out}
