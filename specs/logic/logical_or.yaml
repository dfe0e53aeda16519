- op: logical_or
  like: comparison
  doc: Whether x or y is other than 0. NaN counts as true.
  dtypes: [all]
  on_request: [unsigned, complex]
  calls: {aten: logical_or.default, array_api: logical_or, paddle: logical_or, jax: numpy.logical_or,
          paddle_lite: logical_or,
          onnx: 'Or via logical("Or", x, y)'}
