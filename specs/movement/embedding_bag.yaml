- op: embedding_bag
  like: tensor_op
  doc: >
    The sum, mean or maximum of the rows of weight that each bag of indices names. A bag runs from its offset to the next,
    and the last to the end; with include_last_offset, offsets holds that end too. In a sum, per_sample_weights scales
    each row. Entries that equal padding_idx are left out, and an empty bag gives zeros.
  args: >
    (Tensor weight, Tensor indices, Tensor offsets, Tensor per_sample_weights, str mode = "sum",
    bool include_last_offset = false, int64_t padding_idx = -1)
  optional: per_sample_weights
  inputs:
    weight: [rows, width]
    indices:
      shape: [count]
      dtypes: [int64]
      range: [0, "weight[0] - 1"]
    offsets:
      shape: "[short(1, 4) + include_last_offset]"
      dtypes: [int64]
      range:
        - "[indices[0] if include_last_offset and n == offsets[0] - 1 else 0 for n in range(offsets[0])]"
        - "[indices[0] if n else 0 for n in range(offsets[0])]"
      sorted: true
    per_sample_weights: indices if mode == "sum" else none
  draw:
    mode: [sum, sum, mean, max]
    padding_idx: one_of(-1, 0, between(0, weight[0] - 1))
  requires:
    - rank(weight) == 2 and rank(offsets) == 1
    - per_sample_weights is none or (per_sample_weights == indices and mode == "sum")
  # Python APIs take a matrix as bags of one length, and count other negative indices from the end.
  unspecified: ["rank(indices) != 1", "not -1 <= padding_idx < weight[0]", "offsets[0] <= include_last_offset"]
  shape: "[offsets[0] - include_last_offset, weight[1]]"
  reference: bags.embedding_bag
  accuracy: {scale: bags.terms, length: "indices[0]", intermediates: bags.sums}
  # The sum that a mean divides.
  stored: abs(out) if mode == "mean" else 0
  gradient_stored: 0
  kinks: ties(weight)
  unjudged: bags.nan_in_a_maximum
  calls:
    aten:
      - embedding_bag.padding_idx(weight, indices, offsets, ignored(false), index(mode, ["sum", "mean", "max"]),
        ignored(false), per_sample_weights, include_last_offset, none if padding_idx == -1 else padding_idx) -> out, _, _, _
      - _embedding_bag.default(weight, indices, offsets, ignored(false), index(mode, ["sum", "mean", "max"]), ignored(false),
        per_sample_weights, include_last_offset, padding_idx) -> out, _, _, _
      - _embedding_bag_forward_only.default(weight, indices, offsets, ignored(false), index(mode, ["sum", "mean", "max"]),
        ignored(false), per_sample_weights, include_last_offset, padding_idx) -> out, _, _, _
    aten_backward: [_embedding_bag_backward.default, _embedding_bag_per_sample_weights_backward.default]
