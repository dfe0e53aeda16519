- op: foreach_sqrt
  like: foreach
  doc: The square root of each member of x.
  args: (Tensor[] x)
  accuracy: arithmetic
  singular: x <= 0
  calls: {aten: _foreach_sqrt.default}
