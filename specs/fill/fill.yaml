- op: fill
  like: movement
  doc: A tensor like x with every element set to value.
  aliases: [fill_any]
  args: (Tensor x, Scalar value = 0)
  draw: {value: element()}
  shape: x
  inplace: (x -> out)
  calls: {aten: ["fill.Scalar(x, value)", "fill.Tensor via fill_from_tensor(x, value)"], array_api: "full_like(x, value)",
          paddle: "Tensor.fill_ via fill_(x, value)", jax: "numpy.full_like(x, value)",
          paddle_lite: "fill_any_like(x, value=value, dtype=-1)"}
