- op: multinomial
  like: sampler
  doc: >
    For each row of weights, num_samples indices, each drawn with a chance in proportion to its weight. Without
    replacement, each is drawn from those that are left.
  args: (Tensor x, int num_samples = 1, bool replacement = false)
  inputs:
    x: {shape: "[*dims][-2:]", range: [0, inf], drawn_by: choosing.weights}
  draw:
    num_samples: one_of(1, 2, 16, 64) if replacement else min(one_of(1, 2, 3, 8, 64), x[-1])
  requires: ["1 <= rank(x) <= 2", "x[-1] > 0", "num_samples > 0", "replacement or num_samples <= x[-1]"]
  assumes: isfinite(x) and sum(x > 0, -1) >= (1 if replacement else num_samples)
  shape: "[*x[:-1], num_samples]"
  out_dtype: int64
  reference: choosing.multinomial
  distribution: {cdf: choosing.multinomial_cdf, support: "the index of a weight above 0, and without replacement a new one"}
  calls: {aten: "multinomial.default(x, num_samples, replacement)", paddle: "multinomial(x, num_samples, replacement)"}
