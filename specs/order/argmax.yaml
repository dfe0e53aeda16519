- op: argmax
  like: index_of_extreme
  doc: >
    The index of a largest element along an axis, or with flatten among all elements in row-major order.
    Of tied elements, any may be chosen. A NaN may be chosen or passed over.
  aliases: [arg_max]
  calls:
    aten: argmax.default(x, none if flatten else axis, keepdim)
    onnx: ArgMax(x, axis=axis, keepdims=keepdim)
    array_api: argmax(x, axis=none if flatten else axis, keepdims=keepdim)
    paddle: argmax(x, none if flatten else axis, keepdim)
    jax: numpy.argmax(x, none if flatten else axis, keepdims=keepdim)
    paddle_lite: arg_max(x, axis=axis, keepdims=keepdim, flatten=flatten, dtype=3)
