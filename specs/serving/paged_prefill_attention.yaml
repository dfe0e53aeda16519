- op: paged_prefill_attention
  like: ragged_attention
  doc: >
    `paged_attention` with any number of queries for each sequence, as in a chunked prefill or a mixed batch. q is
    [tokens, heads, width], and sequence i has those from cu_seqlens_q[i] to cu_seqlens_q[i + 1]. They stand at the end of
    its seq_lens[i] keys, which include their own.
  args: >
    (Tensor q, Tensor k, Tensor v, Tensor block_tables, Tensor cu_seqlens_q, Tensor seq_lens, bool causal = true,
    double scale = 0, int window_left = -1, float softcap = 0, str kv_layout = "NHD", int v_width = 0,
    bool zero_empty_rows = false, str lse_base = "e")
  let:
    page_size: k[1] if kv_layout == "NHD" else k[2]
    kv_heads: k[2] if kv_layout == "NHD" else k[1]
    capacity: block_tables[1] * page_size
  inputs:
    # The work grows with queries times keys, which no tensor's size shows.
    q: "[(3 * queries if 1 < queries < 6 else queries) if keys < 300 else min(queries, 16), short(1, 2) * one_of(1, 1, 2, 3), width]"
    # A small `keys` counts each sequence's pages. The pool has one to spare.
    k:
      shape: >
        [[(cu_seqlens_q[0] - 1) * (keys if keys < 6 else keys // size + 1) + 1,
        *swap([size, one_of(1, q[1], q[1] // 2 if q[1] % 2 == 0 else q[1])], 0, 0 if kv_layout == "NHD" else 1), q[2]]
        for size in [one_of(1, 2, 3, 4, 8, 16, 16, 32)]][0]
      drawn_by: sequences.drawn_key_pool
    v: {shape: "[*k[:3], v_width or k[3]]", drawn_by: sequences.drawn_value_pool}
    block_tables:
      shape: "[cu_seqlens_q[0] - 1, keys if keys < 6 else keys // page_size + 1]"
      dtypes: [int32]
      range: [0, "k[0] - 1"]
      drawn_by: sequences.drawn_tables
    cu_seqlens_q:
      shape: "[min(short(1, 4), 300) + 1]"
      dtypes: [int32]
      range: [0, "q[0]"]
      offsets: true
      drawn_by: sequences.drawn_query_offsets
    seq_lens: {shape: "block_tables[:1]", dtypes: [int32], range: [0, capacity], drawn_by: sequences.drawn_prefill_lengths}
  draw: {kv_layout: [NHD, HND]}
  requires:
    - rank(q) == 3 and rank(k) == 4 and rank(v) == 4
    - q[2] == k[3] and k[:3] == v[:3] and page_size > 0
    - q[1] % kv_heads == 0
    - rank(block_tables) == 2 and seq_lens == block_tables[:1] and seq_lens[0] > 0
    - cu_seqlens_q == [seq_lens[0] + 1]
  backward: null
