- op: logical_xor
  like: comparison
  doc: Whether just one of x and y is 0. NaN counts as true.
  dtypes: [all]
  on_request: [unsigned, complex]
  calls: {aten: logical_xor.default, array_api: logical_xor, paddle: logical_xor, jax: numpy.logical_xor,
          paddle_lite: logical_xor,
          onnx: 'Xor via logical("Xor", x, y)'}
