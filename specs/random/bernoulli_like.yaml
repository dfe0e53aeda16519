- op: bernoulli_like
  like: sampler_like
  doc: In the shape and dtype of x, 1 with the chance p, else 0.
  args: (Tensor x, float p = 0.5)
  dtypes: [float, bool, uint8, int32, int64]
  on_request: [bool, int]
  draw:
    p: [0.5, 0.1, 0.9, 0.01, 0, 1]
  requires: 0 <= p <= 1
  distribution: {cdf: sampling.bernoulli_like_cdf, support: "0 or 1, and never one whose chance is 0"}
  calls: {aten: ["bernoulli.p(x, p)", "bernoulli_.float(x, p)"], paddle: "bernoulli_(x, p)"}
