- op: fill
  doc: A tensor like x with every element set to value.
  aliases: [fill_any]
  args: (Tensor x, Scalar value = 0)
  output: Tensor(out)
  dtypes: [all]
  draw: {value: element()}
  shape: x
  reference: fill.fill
  accuracy: copy
  inplace: (x -> out)
  backward: fill_grad
  legacy_names: {x: X, out: Out}
