- op: pow
  like: binary_arithmetic
  doc: x to the power y.
  aliases: [elementwise_pow]
  precise: precise.pow
  registry_name: elementwise_pow
  accuracy:
    model: function
    # A complex power is defined as the formula exp(y * log(x)), and has that formula's conditioning.
    scale: abs(out) * abs(y) * (1 + abs(log(x))) if is_complex(x) else 0
  # y - 1, in an exponent; the saved output.
  gradient_stored:
    x: derivative * 2 * abs((y - 1) * log(abs(x)))
    y: derivative
  stored: 2 * abs(out)
  unjudged: elementwise.pow_unjudged
  singular:
    # x ** y jumps at (0, 0), unless the exponent is a constant.
    x: x == 0 and y == 0 and 'y' not in scalars
    # A negative base has real powers only at whole exponents.
    y: x == 0 and y == 0 or not is_complex(x) and x < 0
  versions:
    - add: {Scale_y: 1.0}
  calls:
    aten:
      - pow.Tensor_Tensor
      - pow.Tensor_Scalar(x, number(y))
      - pow.Scalar(number(x), y)
      - pow_.Tensor
      - pow_.Scalar(x, number(y))
    onnx: Pow
    array_api: pow
    paddle: [pow, not in place]
    jax: numpy.power
    operator: pow
    paddle_lite: elementwise_pow(x, y, axis=axis)
