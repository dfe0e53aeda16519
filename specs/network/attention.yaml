- op: attention
  doc: >
    softmax(scale * q @ k.T) @ v, for tensors [batch, heads, length, width]; scale is by default 1 / sqrt(width). A query
    sees the keys where the optional boolean mask is true, and if causal none after its own place. With enable_gqa, k and
    v may have fewer heads, each for a run of q's. lse is the logsumexp of the scores that a query sees.
  args: (Tensor q, Tensor k, Tensor v, Tensor mask, bool causal = false, double scale = 0, bool enable_gqa = false)
  output: Tensor(out), Tensor(lse)
  optional: mask
  intermediate: lse
  dtypes: [float]
  default_means: {scale: "q[3] ** -0.5"}
  let:
    scores: "[*q[:3], k[2]]"
    factor: scale or q[3] ** -0.5
    # For each head of q, the one of k and v that serves it.
    served: "[head * k[1] // q[1] for head in range(q[1])]"
    length: k[2] + q[3]
  inputs:
    # Lengths are capped, because the work grows with their product.
    q: "[between(1, 2), one_of(2, 3, 4, 4) if enable_gqa else between(1, 2), min(queries, 257) if keys < 300 else 2, min(width, 129)]"
    k: "[q[0], (2 if q[1] == 4 else 1) if enable_gqa else q[1], q[2] if causal else min(keys, 1025), q[3]]"
    v: k
    mask:
      shape: one_of(scores[2:], [q[0], 1, 1, k[2]], [q[0], 1, 1, k[2]], [q[0], 1, *scores[2:]], scores)
      dtypes: [bool]
  draw:
    causal: one_of(false, true) and keys < 300
    scale: [1, 0.125, 0.3]
    enable_gqa: one_of(false, false, true)
  requires:
    - rank(q) == 4 and rank(k) == 4 and rank(v) == 4
    - q[3] == k[3]
    - k[2] == v[2]
    - mask is none or broadcast(mask, scores) == scores
  # Frameworks extend the op to these in different ways. With unequal lengths, some align `causal` at the end.
  unspecified:
    - any(rank(one) not in [0, 4] for one in [q, k, v])
    - q[0] != k[0] or k[:2] != v[:2] or k[3] != v[3]
    - q[1] != k[1] and not (enable_gqa and 0 < k[1] < q[1] and q[1] % k[1] == 0)
    - not 0 <= scale <= 1
    - causal and q[2] != k[2]
    - k[2] == 0 or q[3] == 0
    - mask is not none and rank(mask) < 2
  shape: {out: q, lse: "q[:3]"}
  out_dtype: {lse: float64 if q == float64 else float32}
  reference: network.attention
  accuracy:
    out:
      # A score's rounding is a relative error of its weight. 16-bit kernels round a score once, not each term of it.
      scale: >
        (abs(out) + mean(abs(v), 2)[:, served] + smallest_normal)
        * (1 + (sum(abs(q) * mean(abs(k), 2)[:, served], 3) * factor + abs(lse[..., none])) / (4 if bits == 16 else 1))
      length: length
      underflows: true
      intermediates:
        - 2 * sum(abs(q) * amax(abs(k), 2)[:, served], 3) * narrowing
        - sum(abs(v), 2)[:, served] * narrowing
    lse: function
  # A query that sees no key. And what is not finite may meet a weight of zero or be skipped, but for a NaN that is seen.
  unjudged:
    out: >
      not (isfinite(lse[..., none]) and isfinite(sum(abs(q) * sum(abs(k), 2)[:, served], 3) + sum(abs(v), 2)[:, served]))
      and not (mask is none and not causal
      and (any(isnan(q), 3) or (any(isnan(k), [2, 3]) or any(isnan(v), 2))[:, served]))
    # Kernels save it in base e or 2. It is judged through the gradients that are made from it.
    lse: true
  backward: attention_grad
  # Flash attention's backward subtracts sum(out * out_grad), from the rounded out. Where keys are alike, that is all
  # that is left.
  functions: [network.common_terms]
  cancelling_terms:
    q: factor * common_terms(q, k, v, mask, causal, scale, lse)[0]
    k: factor * common_terms(q, k, v, mask, causal, scale, lse)[1]
