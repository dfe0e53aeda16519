- op: int4_weight_matmul
  like: weight_only_product
  doc: >
    x [rows, in] times the transpose of (codes - zero_point) * scale + offset. weight [out, in / 2] has two codes from
    0 to 15 in each byte, the first in the low nibble. The other three are [out, groups]. GPTQ and AWQ have a zero
    point, which is 8 if it is absent; torch's kernels have an offset.
  args: (Tensor x, Tensor weight, Tensor scale, Tensor zero_point, Tensor offset, int group_size = 32)
  optional: zero_point, offset
  inputs:
    x: "[m, group_size * (k if k < 4 else k // group_size + 1)]"
    weight: {shape: "[16 * (n if n < 4 else n // 16 + 1) if one_of(1, 1, 0) else n, x[1] // 2]", dtypes: [uint8]}
    zero_point: {dtypes: [uint8], range: [0, 15]}
    offset: {shape: scale, dtype_of: x, values: small-scales}
  draw:
    group_size: [32, 64, 128, 2]
  requires:
    - rank(x) == 2 and rank(weight) == 2 and 2 * weight[1] == x[1]
    - group_size > 0 and scale == scales
    - zero_point is none or zero_point == scale
    - offset is none or offset == scale
  calls:
    aten: _weight_int4pack_mm_for_cpu.default via int4_weight_matmul(x, weight, scale, offset, group_size)
