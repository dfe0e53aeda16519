- op: logical_and
  like: comparison
  doc: Whether neither x nor y is 0. NaN counts as true.
  dtypes: [all]
  on_request: [unsigned, complex]
  calls: {aten: logical_and.default, array_api: logical_and, paddle: logical_and, jax: numpy.logical_and,
          paddle_lite: logical_and,
          onnx: 'And via logical("And", x, y)'}
