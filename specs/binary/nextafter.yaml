- op: nextafter
  doc: The next value of the dtype after x in the direction of y.
  args: (Tensor x, Tensor y)
  output: Tensor(out)
  dtypes: [float]
  elementwise: true
  shape: broadcast(x, y)
  reference: binary.nextafter
  accuracy: exact
