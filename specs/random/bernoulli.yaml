- op: bernoulli
  like: sampler_like
  doc: 1 with the chance x, else 0.
  inputs:
    x: {range: [0, 1], drawn_by: sampling.probabilities}
  distribution: {cdf: sampling.bernoulli_cdf, support: "0 or 1, and never one whose chance is 0"}
  inplace: null
  calls: {aten: bernoulli.default, onnx: Bernoulli, paddle: bernoulli, jax: random.bernoulli via bernoulli}
