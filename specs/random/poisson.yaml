- op: poisson
  like: sampler_like
  doc: Counts from Poisson distributions with the means x.
  inputs:
    x: {range: [0, inf], drawn_by: sampling.rates}
  # Larger counts are no longer whole numbers in bfloat16.
  assumes: x <= 100
  distribution: {cdf: sampling.poisson_cdf, support: "a whole number from 0 up, and 0 where x is 0"}
  inplace: null
  calls: {aten: poisson.default, paddle: poisson, jax: random.poisson via poisson}
