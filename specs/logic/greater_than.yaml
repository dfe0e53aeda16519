- op: greater_than
  like: comparison
  doc: x > y; false if either is NaN.
  aliases: [greater]
  calls: {aten: [gt.Tensor, "gt.Scalar(x, number(y))"], onnx: Greater,
          array_api: greater, paddle: greater_than, jax: numpy.greater,
          paddle_lite: "greater_than(x, y, axis=-1, force_cpu=false)"}
