# Attention over sequences of different lengths.

# q is [tokens, heads, width], and the sequences of a batch differ in length. A spec gives two lets: `capacity`, the most
# keys that a sequence can have, and `kv_heads`.
- template: ragged_attention
  like: tensor_op
  output: Tensor(out), Tensor(lse)
  intermediate: lse
  reference: sequences.<op>
  default_means: {scale: "q[2] ** -0.5", v_width: "q[2]"}
  draw:
    scale: [1, 0.125, 0.3]
    window_left: one_of(-1, -1, -1, 0, 1, between(0, capacity))
    softcap: one_of(0, 0, 0, 2, 30, 50)
    v_width: one_of(0, 0, 0, max(q[2] // 2, 1), q[2] + 1)
    zero_empty_rows: one_of(true, true, true, false)
    lse_base: [e, "2"]
  unspecified:
    - q[2] == 0 or v[-1] != (v_width or k[-1])
    - kv_heads == 0 or q[1] == 0
    - not 0 <= scale <= 1 or window_left < -1 or softcap < 0
  shape: {out: "[q[0], q[1], v[-1] if v_width else q[2]]", lse: "q[:2]"}
  out_dtype: {lse: float64 if q == float64 else float32}
  accuracy:
    out: {scale: sequences.out_scale, length: "capacity + q[2]", underflows: true, intermediates: sequences.largest_sum}
    lse: {scale: sequences.lse_scale, length: "capacity + q[2]", intermediates: sequences.largest_score}
  stored: {out: sequences.stored}
  unjudged: {out: sequences.out_unjudged, lse: sequences.lse_unjudged}
