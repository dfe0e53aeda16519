- op: subtract
  like: binary_arithmetic
  doc: x - alpha * y.
  args: (Tensor x, Tensor y, int axis = -1, Scalar alpha = 1)
  aliases: [elementwise_sub]
  draw:
    # Most calls have none.
    alpha: {all: [1, 1, 1, 1, 1, 2, -1, 0.1, -0.001], int: [1, 1, 1, 1, 2, 3, -1], unsigned: [1, 1, 1, 2, 3]}
  accuracy:
    model: arithmetic
    componentwise: true
    # Both alpha and its product with y are rounded, unless the two steps are fused.
    scale: 0 if alpha == 1 else 2 * abs(alpha * y) + smallest_normal
    intermediates: 0 if alpha == 1 else alpha * y if is_integer(y) else alpha * y * narrowing
  # No standard defines a complex product with an infinite part.
  unjudged: alpha != 1 and is_complex(y) and not isfinite(y)
  calls:
    aten:
      - sub.Tensor(x, y, alpha=alpha)
      - sub.Scalar(x, number(y), alpha)
      - rsub.Tensor(y, x, alpha=alpha)
      - rsub.Scalar(y, number(x), alpha)
      - sub_.Tensor(x, y, alpha=alpha)
      - sub_.Scalar(x, number(y), alpha)
    onnx: Sub
    array_api: subtract
    paddle: subtract
    jax: numpy.subtract
    operator: sub
    paddle_lite: elementwise_sub(x, y, axis=axis)
