- op: exponential
  like: exponential_sampler
  doc: Exponential with the rate lam.
  args: (IntArray shape, float lam = 1, DataType dtype = DataType::FLOAT32)
  draw: {shape: dims()}
  shape: shape
  calls: {jax: "random.exponential via exponential(shape, lam, dtype)"}
