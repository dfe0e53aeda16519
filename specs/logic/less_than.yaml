- op: less_than
  like: comparison
  doc: x < y; false if either is NaN.
  aliases: [less]
  calls: {aten: [lt.Tensor, "lt.Scalar(x, number(y))"], onnx: Less, array_api: less, paddle: less_than, jax: numpy.less,
          paddle_lite: "less_than(x, y, axis=-1, force_cpu=false)"}
