- op: negative
  like: unary
  doc: -x.
  aliases: [neg]
  dtypes: [float, int, complex]
  reference: pointwise.negative
  precise: precise_pointwise.negative
  accuracy: {model: arithmetic, ulps: 0, componentwise: true}
  gradient_stored: 0
  inplace: (x -> out)
  calls: {aten: neg.default, onnx: Neg, array_api: negative, paddle: neg, jax: numpy.negative}
