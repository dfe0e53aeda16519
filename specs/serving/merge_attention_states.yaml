- op: merge_attention_states
  like: tensor_op
  doc: >
    The attention over two sets of keys, from each one's own: the mean of a and b [tokens, heads, width] with the weights
    exp(a_lse) and exp(b_lse) [tokens, heads]. lse is the logarithm of their sum, and all three are in lse_base. A part
    without keys has an lse of minus infinity, or if inf_is_empty of either infinity. Two such parts give 0 if
    zero_empty_rows, and else anything.
  args: >
    (Tensor a, Tensor a_lse, Tensor b, Tensor b_lse, str lse_base = "e", bool inf_is_empty = false,
    bool zero_empty_rows = false)
  output: Tensor(out), Tensor(lse)
  intermediate: lse
  dtypes: [float16, bfloat16, float32]
  inputs:
    a: "[tokens, short(1, 3), width]"
    a_lse: {shape: "a[:2]", dtypes: [float32], drawn_by: states.drawn_a_lse}
    b: a
    b_lse: {shape: "a[:2]", dtypes: [float32], drawn_by: states.drawn_b_lse}
  draw: {lse_base: [e, "2"]}
  requires: ["rank(a) == 3 and a == b", "a_lse == a[:2] and b_lse == a[:2]"]
  shape: {out: a, lse: a_lse}
  out_dtype: {lse: float32}
  reference: states.merge_attention_states
  accuracy:
    out: {scale: states.out_scale, underflows: true, intermediates: states.largest_sum}
    lse: {scale: 1 + abs(lse)}
  stored: {out: states.stored}
  gradient_stored: {a: 0, b: 0, a_lse: states.lse_grad_stored, b_lse: states.lse_grad_stored}
  cancelling_terms: {a_lse: states.lse_grad_terms, b_lse: states.lse_grad_terms}
  unjudged: {out: states.out_unjudged, lse: not isfinite(lse)}
