- op: randperm
  like: sampler
  doc: The numbers from 0 to n - 1, in an order of which all are equally likely.
  args: (int n, DataType dtype = DataType::INT64)
  dtypes: [int32, int64]
  draw: {n: length()}
  requires: n >= 0
  shape: "[n]"
  reference: choosing.randperm
  distribution: {cdf: choosing.randperm_cdf, support: "from 0 to n - 1, and stand only once"}
  calls:
    aten: randperm.default(n, dtype=dtype)
    paddle: randperm(n, dtype) if n > 0
    jax: random.permutation via randperm(n, dtype)
