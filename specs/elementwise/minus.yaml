- op: minus
  like: binary
  doc: x - y for operands of one shape.
  requires: x == y
  shape: x
  lod: x
  reference: elementwise.subtract
  accuracy: arithmetic
  gradient_stored: 0
  legacy_names: {x: X, y: Y, out: Out}
  calls: {paddle: _legacy_C_ops.minus,
          onnx: 'via named("Sub", x, y) if shape(x) == shape(y)'}
