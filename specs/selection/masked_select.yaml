- op: masked_select
  like: movement
  doc: The elements of x where mask is true, in row-major order. The two broadcast.
  args: (Tensor x, Tensor mask)
  inputs:
    x: "[*broadcastable(dims)]"
    mask: {shape: "[*broadcastable(dims)]", dtypes: [bool]}
  shape: "[unknown(numel(broadcast(x, mask)))]"
  calls:
    aten: masked_select.default
    array_api: via masked_select(x, mask)
    paddle: masked_select
    jax: via masked_select(x, mask)
