- op: logical_not
  like: predicate
  doc: Whether x is 0. NaN counts as true.
  dtypes: [all]
  on_request: [unsigned, complex]
  calls: {aten: logical_not.default, array_api: logical_not, paddle: logical_not, jax: numpy.logical_not,
          paddle_lite: logical_not,
          onnx: 'Not via logical("Not", x)'}
