- op: exponential_like
  like: exponential_sampler
  doc: In the shape and dtype of x, exponential with the rate lam.
  args: (Tensor x, float lam = 1)
  shape: x
  inplace: (x -> out)
  calls: {aten: "exponential.default(x, lam)", paddle: "exponential_(x, lam)"}
