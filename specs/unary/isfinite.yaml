- op: isfinite
  like: predicate
  doc: Whether no part of x is NaN or infinite.
  dtypes: [all]
  on_request: [bool, int]
  aliases: [isfinite_v2]
  precise: mpmath.isfinite
  calls: {aten: isfinite.default, array_api: isfinite, paddle: isfinite, jax: numpy.isfinite,
          onnx: via isfinite}
