- op: attention
  like: tensor_op
  doc: >
    softmax(cap(scale * q @ k.T) + bias) @ v, for tensors [batch, heads, length, width]. scale is by default
    1 / sqrt(width), and cap(s) is softcap * tanh(s / softcap) unless softcap is 0. A query sees the first key_lengths
    keys, where the boolean mask is true, from window_left before its place to window_right after it (-1 is no bound),
    and if causal none after it. With unequal lengths, alignment puts the queries at the "start" or the "end" of the keys.
    A query that sees no key gives 0 if zero_empty_rows, and else anything. With enable_gqa, k and v may have fewer
    heads, each for a run of q's. v_width is that of v, if it is not q's. lse is the logsumexp of the scores that a query
    sees, judged if lse_base is "e" or "2". The bias is a constant, and needs no gradient.
  args: >
    (Tensor q, Tensor k, Tensor v, Tensor mask, Tensor bias, Tensor key_lengths, bool causal = false, double scale = 0,
    bool enable_gqa = false, str alignment = "none", int window_left = -1, int window_right = -1, float softcap = 0,
    int v_width = 0, bool zero_empty_rows = false, str lse_base = "any")
  output: Tensor(out), Tensor(lse)
  optional: mask, bias, key_lengths
  intermediate: lse
  default_means: {scale: "q[3] ** -0.5", v_width: "q[3]"}
  let:
    scores: "[*q[:3], k[2]]"
    length: k[2] + q[3]
    needs_equal_lengths: alignment == "none" and (causal or window_left >= 0 or window_right >= 0)
  inputs:
    # The work grows with queries times keys, which no tensor's size shows.
    q: "[short(1, 2), one_of(2, 3, 4, 4) if enable_gqa else short(1, 2), queries if keys < 300 else min(queries, 16), width]"
    k: "[q[0], (2 if q[1] == 4 else 1) if enable_gqa else q[1], q[2] if needs_equal_lengths else keys, q[3]]"
    v: "[*k[:3], v_width or k[3]]"
    mask:
      shape: >
        [*scores[:2], 1, k[2]] if q[1] > 2 ** 16 else
        one_of(scores[2:], [q[0], 1, 1, k[2]], [q[0], 1, 1, k[2]], [q[0], 1, *scores[2:]], scores)
      dtypes: [bool]
      drawn_by: attention.drawn_mask
    # These two are often absent, since a kernel's fastest path is the one with nothing hidden.
    bias:
      shape: >
        [n if n > 2 ** 16 else 1 for n in scores] if max(scores) > 2 ** 16 else
        none if mask is not none and one_of(true, true, false) else
        one_of(none, scores[2:], [q[0], 1, 1, k[2]], [q[0], 1, *scores[2:]], [1, *scores[1:]], scores)
      drawn_by: attention.drawn_bias
    key_lengths:
      shape: none if needs_equal_lengths or q[0] < 3 and one_of(true, false) else q[:1]
      dtypes: [int32, int64]
      range: [0, "k[2]"]
      drawn_by: attention.drawn_key_lengths
  draw:
    causal: one_of(false, true) and (max(keys, queries) < 300 or alignment != "none")
    scale: [1, 0.125, 0.3]
    enable_gqa: one_of(false, false, true)
    alignment: [none, start, end]
    window_left: one_of(-1, -1, -1, -1, 0, 1, between(0, keys)) if max(keys, queries) < 300 or alignment != "none" else -1
    window_right: one_of(-1, -1, -1, -1, 0, between(0, keys)) if max(keys, queries) < 300 and not causal else -1
    softcap: one_of(0, 0, 0, 2, 30, 50)
    v_width: one_of(0, 0, 0, max(width // 2, 1), width + 1)
    zero_empty_rows: one_of(true, true, true, false)
    lse_base: [e, "2"]
  requires:
    - rank(q) == 4 and rank(k) == 4 and rank(v) == 4
    - q[3] == k[3]
    - k[2] == v[2]
    - mask is none or broadcast(mask, scores) == scores
    - bias is none or broadcast(bias, scores) == scores
    - key_lengths is none or key_lengths == q[:1]
  # Frameworks extend the op to these in different ways.
  unspecified:
    - any(rank(one) not in [0, 4] for one in [q, k, v])
    - q[0] != k[0] or k[:2] != v[:2] or v[3] != (v_width or k[3])
    - q[1] != k[1] and not (enable_gqa and 0 < k[1] < q[1] and q[1] % k[1] == 0)
    - not 0 <= scale <= 1
    - needs_equal_lengths and (q[2] != k[2] or key_lengths is not none)
    - k[2] == 0 or q[3] == 0
    - mask is not none and rank(mask) < 2
    - bias is not none and rank(bias) < 2
    - min(window_left, window_right) < -1 or softcap < 0
  shape: {out: "[*q[:3], v[3] if v_width else q[3]]", lse: "q[:3]"}
  out_dtype: {lse: float64 if q == float64 else float32}
  accuracy:
    out:
      scale: network.attention_scale
      length: length
      underflows: true
      intermediates: network.attention_largest_sum
    lse:
      scale: network.attention_lse_scale
      length: length
      intermediates: network.attention_largest_score
  stored: {out: stored_attention.attention}
  gradient_stored: {q: stored_attention.q_grad, k: stored_attention.k_grad, v: stored_attention.v_grad}
  # Where its base is open, lse is judged through the gradients that are made from it.
  unjudged: {out: network.attention_unjudged, lse: network.attention_lse_unjudged}
  singular: {bias: true}
  cancelling_terms: {q: network.attention_q_terms, k: network.attention_k_terms}
  calls:
    aten:
      - scaled_dot_product_attention.default via attention(q, k, v, mask, bias, causal, scale, enable_gqa, alignment,
        v_width, zero_empty_rows) if lse_base == "any" and (not causal or mask is none and bias is none)
      - _scaled_dot_product_flash_attention_for_cpu.default via flash_attention(q, k, v, mask, bias, causal, scale,
        enable_gqa, alignment, v_width, zero_empty_rows, lse_base) -> out, lse
    aten_backward: [_scaled_dot_product_flash_attention_for_cpu_backward.default, _softmax_backward_data.default]
    onnx: Attention via attention(q, k, v, mask, bias, key_lengths, causal, scale, enable_gqa, alignment, window_left,
      window_right, softcap, v_width, zero_empty_rows)
    paddle: nn.functional.scaled_dot_product_attention via attention(q, k, v, mask, bias, causal, scale=scale,
      enable_gqa=enable_gqa)
    jax: nn.dot_product_attention via dot_product_attention(q, k, v, mask, bias, key_lengths, causal, scale, enable_gqa, alignment,
      window_left, window_right)
