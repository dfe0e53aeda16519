- op: argmin
  like: index_of_extreme
  doc: >
    The index of a smallest element along an axis, or with flatten among all elements in row-major order.
    Of tied elements, any may be chosen. A NaN may be chosen or passed over.
  aliases: [arg_min]
  calls:
    aten: argmin.default(x, none if flatten else axis, keepdim)
    onnx: ArgMin(x, axis=axis, keepdims=keepdim)
    array_api: argmin(x, axis=none if flatten else axis, keepdims=keepdim)
    paddle: argmin(x, none if flatten else axis, keepdim)
    jax: numpy.argmin(x, none if flatten else axis, keepdims=keepdim)
