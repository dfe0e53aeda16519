- op: masked_fill
  like: binary
  doc: value where the mask holds, else x. The mask and x broadcast.
  args: (Tensor x, Tensor mask, Scalar value = 0)
  dtypes: [all]
  inputs:
    mask: {dtypes: [bool]}
  draw: {value: element()}
  shape: broadcast(x, mask)
  accuracy: copy
  inplace: (x -> out)
  calls:
    aten: ["masked_fill.Scalar(x, mask, value)", "masked_fill.Tensor via masked_fill(x, mask, value)"]
    onnx: via masked_fill(x, mask, value)
    paddle: masked_fill(x, mask, value)
    jax: via masked_fill(x, mask, value)
