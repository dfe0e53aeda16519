- op: reduce_attention_splits
  like: tensor_op
  doc: >
    The last step of attention that splits the keys: `merge_attention_states` of any number of parts, which are
    [tokens, splits, heads, width] with parts_lse [tokens, splits, heads].
  args: (Tensor parts, Tensor parts_lse, str lse_base = "e", bool inf_is_empty = false, bool zero_empty_rows = false)
  output: Tensor(out), Tensor(lse)
  intermediate: lse
  dtypes: [float16, bfloat16, float32]
  inputs:
    parts: "[tokens, splits, short(1, 3), width]"
    parts_lse: {shape: "parts[:3]", dtypes: [float32], drawn_by: states.drawn_parts_lse}
  draw: {lse_base: [e, "2"]}
  requires: ["rank(parts) == 4", "parts_lse == parts[:3]"]
  unspecified: parts[1] == 0
  shape: {out: "remove(parts, 1)", lse: "[parts[0], parts[2]]"}
  out_dtype: {lse: float32}
  reference: states.reduce_attention_splits
  accuracy:
    out: {scale: states.out_scale, length: "parts[1]", underflows: true, intermediates: states.largest_sum}
    lse: {scale: 1 + abs(lse), length: "parts[1]"}
  stored: {out: states.stored}
  unjudged: {out: states.out_unjudged, lse: not isfinite(lse)}
  backward: null
