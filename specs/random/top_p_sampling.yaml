- op: top_p_sampling
  like: sampler
  doc: >
    For each row of probabilities, one token from its nucleus, with a chance in proportion to its probability. The
    nucleus is the fewest most probable tokens, at least one, whose probabilities sum to ps or more.
  args: (Tensor x, Tensor ps)
  inputs:
    x: {shape: "[rows, tokens]", range: [0, 1], drawn_by: choosing.distributions}
    ps: {shape: "[x[0]]", range: [0, 1]}
  requires: ["rank(x) == 2", "x[1] > 0", "ps == [x[0]]"]
  assumes: abs(sum(x, -1) - 1) < 0.01
  shape: "[x[0]]"
  out_dtype: int64
  reference: choosing.top_p_sampling
  distribution: {cdf: choosing.top_p_cdf, support: a token of the nucleus whose probability is above 0}
