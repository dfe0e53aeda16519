- op: int8_weight_matmul
  like: weight_only_product
  doc: >
    x [rows, in] times the transpose of (weight - zero_point) * scale, for an int8 weight [out, in]. The scale is
    [out], or with a `group_size` [out, groups].
  args: (Tensor x, Tensor weight, Tensor scale, Tensor zero_point, int group_size = 0)
  optional: zero_point
  inputs:
    x: "[m, k * max(group_size // 2, 1) if k < 8 else 16 * (k // 16 + 1) if one_of(1, 0) else k]"
    weight: {shape: "[n, x[1]]", dtypes: [int8]}
    zero_point: {dtypes: [int8], values: zero-points}
  draw:
    group_size: one_of(0, 0, 4, 32, 128)
  requires:
    - rank(x) == 2 and rank(weight) == 2 and weight[1] == x[1]
    - group_size >= 0 and scale == scales
    - zero_point is none or zero_point == scale
  calls:
    aten: _weight_int8pack_mm.default via int8_weight_matmul(x, weight, scale)
