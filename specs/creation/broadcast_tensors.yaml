- op: broadcast_tensors
  like: movement
  doc: Each tensor in the shape to which they all broadcast.
  args: (Tensor[] input)
  output: Tensor[](out)
  inputs: {input: "[*broadcastable(dims)]"}
  shape: "[broadcast(*input) for one in input]"
  view: (input -> out)
  legacy_names: {x: null, input: X}
  calls:
    aten: broadcast_tensors.default
    array_api: broadcast_arrays(*input)
    paddle: broadcast_tensors
    jax: numpy.broadcast_arrays(*input)
