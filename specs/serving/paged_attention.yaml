- op: paged_attention
  like: ragged_attention
  doc: >
    One step of decoding: `attention` of one query for each sequence, q [batch, heads, width], over a cache in pages. k and
    v are [pages, page_size, heads, width], or with kv_layout "HND" [pages, heads, page_size, width], and may have fewer
    heads than q. Key j of sequence i is slot j % page_size of the page block_tables[i, j // page_size], for j under
    seq_lens[i]. The query stands at the last key. No other slot may reach the result, whatever it holds.
  args: >
    (Tensor q, Tensor k, Tensor v, Tensor block_tables, Tensor seq_lens, double scale = 0, int window_left = -1,
    float softcap = 0, str kv_layout = "NHD", int v_width = 0, bool zero_empty_rows = false, str lse_base = "e")
  let:
    page_size: k[1] if kv_layout == "NHD" else k[2]
    kv_heads: k[2] if kv_layout == "NHD" else k[1]
    capacity: block_tables[1] * page_size
  inputs:
    q: "[min(batch, 300) if keys < 300 else min(batch, 2), short(1, 2) * one_of(1, 1, 2, 3), width]"
    # A small `keys` counts each sequence's pages. The pool has one to spare.
    k:
      shape: >
        [[q[0] * (keys if keys < 6 else keys // size + 1) + 1,
        *swap([size, one_of(1, q[1], q[1] // 2 if q[1] % 2 == 0 else q[1])], 0, 0 if kv_layout == "NHD" else 1), q[2]]
        for size in [one_of(1, 2, 3, 4, 8, 16, 16, 32)]][0]
      drawn_by: sequences.drawn_key_pool
    v: {shape: "[*k[:3], v_width or k[3]]", drawn_by: sequences.drawn_value_pool}
    block_tables:
      shape: "[q[0], keys if keys < 6 else keys // page_size + 1]"
      dtypes: [int32]
      range: [0, "k[0] - 1"]
      drawn_by: sequences.drawn_tables
    seq_lens: {shape: "block_tables[:1]", dtypes: [int32], range: [0, capacity], drawn_by: sequences.drawn_lengths}
  draw: {kv_layout: [NHD, HND]}
  requires:
    - rank(q) == 3 and rank(k) == 4 and rank(v) == 4
    - q[2] == k[3] and k[:3] == v[:3] and page_size > 0
    - q[1] % kv_heads == 0
    - rank(block_tables) == 2 and block_tables[0] == q[0] and seq_lens == q[:1]
  backward: null
