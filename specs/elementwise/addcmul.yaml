- op: addcmul
  like: binary
  doc: x + value * tensor1 * tensor2.
  args: (Tensor x, Tensor tensor1, Tensor tensor2, Scalar value = 1)
  dtypes: [float, int, complex]
  on_request: [int, complex]
  shape: broadcast(x, tensor1, tensor2)
  reference: pointwise.addcmul
  accuracy:
    # The last term is the rounding of a first product that is subnormal.
    scale: abs(x) + abs(value * tensor1 * tensor2) + smallest_normal * (abs(value) + abs(tensor1) + abs(tensor2))
    # Any two of the factors may be multiplied first.
    intermediates:
      - value * tensor1 * narrowing
      - tensor1 * tensor2 * narrowing
      - value * tensor1 * tensor2 * narrowing
  # The value, and both products.
  stored: 3 * abs(value * tensor1 * tensor2) + smallest_normal * (abs(value) + abs(tensor2))
  gradient_stored: 0
  unjudged: pointwise.addcmul_unjudged
  inplace: (x -> out)
  calls: {aten: "addcmul.default(x, tensor1, tensor2, value=value)"}
