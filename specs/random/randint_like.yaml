- op: randint_like
  like: integer_sampler
  doc: In the shape and dtype of x, whole numbers from low up to but without high, all equally likely.
  args: (Tensor x, int64_t low = 0, int64_t high)
  shape: x
  inplace: (x -> out)
  calls:
    aten:
      - randint_like.low_dtype(x, low, high)
      - randint_like.default(x, high)
      - random_.from(x, low, high)
      - random_.to(x, high)
    paddle: ["randint_like(x, low, high) if high < 2 ** 31", not in place]
