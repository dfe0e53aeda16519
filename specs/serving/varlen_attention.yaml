- op: varlen_attention
  like: ragged_attention
  doc: >
    `attention` within each of several sequences that lie end to end, in tensors [tokens, heads, width]. Sequence i has the
    queries from cu_seqlens_q[i] to cu_seqlens_q[i + 1], and the keys that cu_seqlens_k gives likewise. k and v may have
    fewer heads, each for a run of q's. lse is [tokens, heads].
  args: >
    (Tensor q, Tensor k, Tensor v, Tensor cu_seqlens_q, Tensor cu_seqlens_k, bool causal = false, double scale = 0,
    str alignment = "end", int window_left = -1, int window_right = -1, float softcap = 0, int v_width = 0,
    bool zero_empty_rows = false, str lse_base = "e")
  let: {capacity: "k[0]", kv_heads: "k[1]"}
  inputs:
    # The work grows with queries times keys, which no tensor's size shows.
    q: "[(3 * queries if 1 < queries < 6 else queries) if keys < 300 else min(queries, 16), short(1, 2) * one_of(1, 1, 2, 3), width]"
    k: >
      [one_of(q[0], q[0], q[0] + keys, keys) if max(q[0], keys) < 300 else keys,
      one_of(1, q[1], q[1] // 2 if q[1] % 2 == 0 else q[1]), q[2]]
    v: "[*k[:2], v_width or k[2]]"
    cu_seqlens_q:
      shape: "[min(short(1, 4), 300) + 1]"
      dtypes: [int32]
      range: [0, "q[0]"]
      offsets: true
      drawn_by: sequences.drawn_query_offsets
    cu_seqlens_k:
      shape: cu_seqlens_q
      dtypes: [int32]
      range: [0, "k[0]"]
      offsets: true
      drawn_by: sequences.drawn_key_offsets
  draw:
    alignment: [end, start]
    window_right: -1 if causal else one_of(-1, -1, -1, 0, between(0, capacity))
  requires:
    - rank(q) == 3 and rank(k) == 3 and rank(v) == 3
    - q[2] == k[2] and k[:2] == v[:2]
    - q[1] % kv_heads == 0
    - rank(cu_seqlens_q) == 1 and cu_seqlens_q == cu_seqlens_k and cu_seqlens_q[0] > 1
    - window_right >= -1
  gradient_stored: {q: sequences.q_stored, k: sequences.k_stored, v: sequences.v_stored}
  cancelling_terms: {q: sequences.q_terms, k: sequences.k_terms}
