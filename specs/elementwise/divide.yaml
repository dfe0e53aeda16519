- op: divide
  like: binary_arithmetic
  doc: x / y, or with a rounding_mode the whole number next to that, towards 0 or below.
  args: (Tensor x, Tensor y, int axis = -1, str rounding_mode = "none")
  draw:
    rounding_mode: {all: [none, none, none, none, trunc, floor], complex: [none]}
  aliases: [elementwise_div]
  dtypes: [float, complex]
  framework_dtypes: [int]
  conventions: {truncating-divide: elementwise.truncating_divide}
  accuracy:
    model: arithmetic
    ulps: elementwise.divide_ulps
    scale: elementwise.truncation_scale
  # x / y, which is divided by y again.
  gradient_stored: {x: 0, y: derivative}
  unjudged: elementwise.divide_unjudged
  singular: elementwise.divide_singular
  calls:
    aten:
      - div.Tensor
      - div.Scalar(x, number(y))
      - div.Tensor_mode(x, y, rounding_mode=none if rounding_mode == "none" else rounding_mode)
      - div.Scalar_mode(x, number(y), rounding_mode=none if rounding_mode == "none" else rounding_mode)
    onnx: Div
    array_api: divide
    paddle: divide
    jax: numpy.divide
    operator: truediv
    paddle_lite: elementwise_div(x, y, axis=axis)
