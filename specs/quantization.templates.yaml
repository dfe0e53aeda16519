# The templates of the family quantization.

- template: quantized
  like: tensor_op
  accuracy: exact
  backward: null

# The shape of `scale` says whether it is for the tensor, for each place on `axis`, or for each block along it.
- template: linear_quantization
  like: quantized
  optional: zero_point
  let:
    blocks: replace(x, axis, (x[axis] + block_size - 1) // block_size)
  inputs:
    x: {shape: "[*dims]"}
    scale:
      shape: 'blocks if block_size else [x[axis]] if takes("axis") and rank(x) > 0 and one_of(1, 1, 0) else []'
      dtypes: [float32]
      values: scales
    zero_point: {shape: scale, values: zero-points}
  draw:
    axis: axis_of(x) if rank(x) > 0 else 1
    block_size: one_of(0, 0, 0, 2, 3, 32) if rank(x) > 0 else 0
  requires:
    - block_size >= 0
    - scale == blocks if block_size else scale in [[], [1]] or scale == [x[axis]]
    - zero_point is none or zero_point == scale or (numel(scale) == numel(zero_point) == 1 and not block_size)
  shape: x
  out_dtype: dtype

# `width` is the number of bits that a group of codes takes.
- template: bit_packing
  like: quantized
  dtypes: [uint8]
  reference: packing.<op>
  let:
    width: sum(2 ** n < (radix or 2 ** bits) ** group_size for n in range(63))
  draw:
    bits: [4, 2, 1, 3, 5, 8]
    axis: axis_of(x)
    radix: one_of(0, 0, 0, 0, 3, 5) if takes("group_size") else 0
    group_size: one_of(3, 5) if radix else 1
  requires: ["in_rank(x, axis)", "1 <= bits <= 8 and group_size > 0 and (radix == 0 or 2 <= radix <= 256)"]
  unspecified: ["rank(x) == 0", "group_size > 62 or (radix or 2 ** min(bits, 9)) ** max(group_size, 0) >= 2 ** 63"]

- template: quantized_product
  like: quantized
  reference: quantized_products.<op>
  optional: bias
  inputs:
    x: {values: codes}
    y: {values: codes}
    x_scale: {dtypes: [float32], values: small-scales}
    y_scale: {dtypes: [float32], values: small-scales}
    bias: {shape: "y[1:]", dtype_of: dtype}
  draw:
    dtype: [bfloat16, float16, float32]
  shape: "[x[0], y[1]]"
  out_dtype: dtype
  accuracy: {model: formula, length: "x[1]"}
  # The product is rounded before the bias is added.
  stored: 0 if bias is none else abs(out - bias)

- template: weight_only_product
  like: quantized
  dtypes: [float32, float16, bfloat16]
  reference: quantized_products.weight_matmul
  let:
    scales: "[weight[0], (x[1] + group_size - 1) // group_size] if group_size else weight[:1]"
  inputs:
    weight: {values: codes}
    scale: {shape: scales, dtype_of: x, values: small-scales}
    zero_point: {shape: scale}
  shape: "[x[0], weight[0]]"
  accuracy:
    scale: quantized_products.weight_terms
    length: x[1]
    intermediates: quantized_products.weight_sums
  stored: quantized_products.weight_roundings

- template: integer_product
  like: quantized
  dtypes: [int8, uint8]
  reference: quantized_products.<op>
  inputs:
    x: {shape: "[*batch, m, k]", values: codes}
    y: {shape: "[*one_of([], batch), k, n]", dtypes: [int8, uint8], values: codes}
    x_zero_point: {dtype_of: x, values: zero-points}
    y_zero_point: {dtype_of: y, values: zero-points}
  # ONNX also has vectors as operands, and scales and zero points with batch axes.
  unspecified: ["rank(x) == 1 or rank(y) == 1", "any(rank(one or []) > 1 for one in [x_zero_point, y_zero_point])"]
  shape: "[*broadcast(x[:-2], y[:-2]), x[-2], y[-1]]"

# A spec gives two lets: `singles`, its inputs of one element, and `by_channel`, those that may have one for each filter.
- template: integer_convolution
  like: quantized
  dtypes: [int8, uint8]
  reference: quantized_products.<op>
  let:
    reach: "[dilations[i] * (filter[i + 2] - 1) + 1 for i in range(2)]"
    least: "[max(reach[i] - 2 * paddings[i], 1) for i in range(2)]"
  inputs:
    input:
      shape: "[short(1, 2) if width else 0, groups * filter[1], least[0] + short(0, 3), least[1] + max(width - 1, 0)]"
      values: codes
    filter:
      shape: "[groups * (outs if width * ins < 100 else min(outs, 2)), ins, short(1, 3), short(1, 3)]"
      dtypes: [int8, uint8]
      values: codes
    input_zero_point: {shape: "[]", dtype_of: input, values: zero-points}
    filter_zero_point: {dtype_of: filter, values: zero-points}
  draw:
    strides: "[one_of(1, 1, 2, 3) for i in range(2)]"
    paddings: "[one_of(0, 0, 1, 1, 2) for i in range(2)]"
    dilations: "[one_of(1, 1, 1, 2) for i in range(2)]"
    groups: one_of(1, 1, 2, 3)
  requires:
    - rank(input) == 4 and rank(filter) == 4
    - min(strides) > 0 and min(dilations) > 0
    - groups > 0 and filter[0] % groups == 0
    - input[1] == groups * filter[1]
    - all(input[i + 2] + 2 * paddings[i] >= reach[i] for i in range(2))
    - all(one in [none, [], [1]] for one in singles)
    - all(one in [none, [], [1], filter[:1]] for one in by_channel)
  unspecified:
    - rank(input) == rank(filter) != 4
    - len(strides) != 2 or len(paddings) != 2 or len(dilations) != 2 or min(paddings) < 0
    - 0 in filter or 0 in input[1:]
  shape: "[input[0], filter[0], *[(input[i + 2] + 2 * paddings[i] - reach[i]) // strides[i] + 1 for i in range(2)]]"
