- op: isnan
  like: predicate
  doc: Whether x, or either part of it, is NaN.
  dtypes: [all]
  on_request: [bool, int]
  aliases: [isnan_v2]
  precise: mpmath.isnan
  calls: {aten: isnan.default, onnx: IsNaN, array_api: isnan, paddle: isnan, jax: numpy.isnan}
