- op: randint
  like: integer_sampler
  doc: Whole numbers from low up to but without high, all equally likely.
  args: (int64_t low = 0, int64_t high, IntArray shape, DataType dtype = DataType::INT64)
  draw: {shape: dims()}
  shape: shape
  calls:
    aten: ["randint.low(low, high, shape, dtype=dtype)", "randint.default(high, shape, dtype=dtype)"]
    paddle: randint(low, high, shape, dtype) if high < 2 ** 31
    jax: random.randint via randint(low, high, shape, dtype)
