- op: isinf
  like: predicate
  doc: Whether x, or either part of it, is infinite.
  dtypes: [all]
  on_request: [bool, int]
  aliases: [isinf_v2]
  precise: mpmath.isinf
  calls: {aten: isinf.default, onnx: IsInf, array_api: isinf, paddle: isinf, jax: numpy.isinf}
