# What the random ops share. docs/random.md describes `distribution`.

- template: sampler
  like: tensor_op
  reference: sampling.<op>
  accuracy: exact
  # Any draw may be right, so `distribution` judges it.
  unjudged: true
  backward: null

- template: sampler_like
  like: sampler
  args: (Tensor x)
  shape: x
  inplace: (x -> out)

- template: uniform_sampler
  like: sampler
  draw:
    min: [0, 0, -1, 0.5, -0.02, 64]
    max: [1, 1, 0.75, 65, 100]
  requires: min <= max
  distribution: {cdf: sampling.uniform_cdf, support: at least min and under max}

- template: normal_sampler
  like: sampler
  draw:
    mean: [0, 0, 1, -2.5]
    std: [1, 1, 0.02, 3, 0]
  requires: std >= 0
  distribution: {cdf: sampling.normal_cdf, support: "finite, and the mean if std is 0"}

- template: exponential_sampler
  like: sampler
  draw:
    lam: [1, 0.5, 10]
  requires: lam > 0
  distribution: {cdf: sampling.exponential_cdf, support: finite and not negative}

- template: integer_sampler
  like: sampler
  dtypes: [int32, int64]
  draw:
    low: [0, 0, 0, 1, -1000]
    # A raw number modulo three quarters of a power of two is as biased as it can be.
    high:
      int32: [2, 10, 50257, 201326592, 1610612736]
      int64: [2, 10, 50257, 201326592, 3221225472, 6917529027641081856]
  requires: low < high
  distribution:
    cdf: [sampling.randint_cdf, sampling.low_digits_cdf]
    support: at least low and under high

- template: dropping
  like: tensor_op
  draw:
    p: [0.5, 0.1, 0.1, 0.3, 0.9, 0.01, 0, 1]
  requires: 0 <= p <= 1
  shape: x
  reference: sampling.<op>
  accuracy: {out: {model: function}}
  # 1 - p, and its reciprocal.
  stored: {out: 2 * abs(out)}
  gradient_stored: 0
