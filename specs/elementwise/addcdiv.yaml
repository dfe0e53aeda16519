- op: addcdiv
  like: binary
  doc: x + value * tensor1 / tensor2.
  args: (Tensor x, Tensor tensor1, Tensor tensor2, Scalar value = 1)
  shape: broadcast(x, tensor1, tensor2)
  reference: pointwise.addcdiv
  accuracy:
    # The last term is the rounding of a first step that is subnormal.
    scale: abs(x) + abs(value * tensor1 / tensor2) + smallest_normal * (abs(value) + 1 / abs(tensor2))
    # The product or the quotient may come first.
    intermediates:
      - value * tensor1 * narrowing
      - tensor1 / tensor2 * narrowing if tensor2 != 0 else 0
      - value * tensor1 / tensor2 * narrowing if tensor2 != 0 else 0
  # The value, and both steps.
  stored: 3 * abs(value * tensor1 / tensor2) + smallest_normal * abs(value)
  # The value, and the quotient that is divided again.
  gradient_stored: {x: 0, tensor1: derivative, tensor2: 2 * derivative}
  # What may have underflowed to zero, over zero.
  unjudged: tensor2 == 0 and 0 < abs(value * tensor1) < smallest_normal
  inplace: (x -> out)
  calls: {aten: "addcdiv.default(x, tensor1, tensor2, value=value)"}
