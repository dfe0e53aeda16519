- op: add
  like: binary_arithmetic
  doc: x + alpha * y; for booleans, x or y.
  args: (Tensor x, Tensor y, int axis = -1, Scalar alpha = 1)
  dtypes: [all]
  on_request: [bool]
  aliases: [elementwise_add]
  draw:
    # Most calls have none.
    alpha: {all: [1, 1, 1, 1, 1, 2, -1, 0.1, -0.001], int: [1, 1, 1, 1, 2, 3, -1], unsigned: [1, 1, 1, 2, 3], bool: [1]}
  accuracy:
    model: arithmetic
    componentwise: true
    # Both alpha and its product with y are rounded, unless the two steps are fused.
    scale: 0 if alpha == 1 else 2 * abs(alpha * y) + smallest_normal
    intermediates: 0 if alpha == 1 else alpha * y if is_integer(y) else alpha * y * narrowing
  # No standard defines a complex product with an infinite part.
  unjudged: alpha != 1 and is_complex(y) and not isfinite(y)
  calls: {aten: ["add.Tensor(x, y, alpha=alpha)", "add.Scalar(x, number(y), alpha)"], onnx: Add,
          array_api: add, paddle: add, jax: numpy.add, operator: add, paddle_lite: "elementwise_add(x, y, axis=axis)"}
