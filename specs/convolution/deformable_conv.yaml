- op: deformable_conv
  like: tensor_op
  doc: >
    conv2d, with each tap of each window moved by its (y, x) in offset [batch, deformable_groups * taps * 2, out
    height, out width], sampled bilinearly with zeros outside x, and multiplied by its entry in mask [batch,
    deformable_groups * taps, out height, out width].
  args: >
    (Tensor x, Tensor offset, Tensor filter, Tensor mask, Tensor bias, int[] strides = {1, 1}, int[] paddings = {0, 0},
    int[] dilations = {1, 1}, int deformable_groups = 1, int groups = 1, int[] end_paddings = {})
  optional: mask, bias
  let:
    ends: end_paddings or paddings
    reach: "[dilations[i] * (filter[i + 2] - 1) + 1 for i in range(2)]"
    least: "[max(reach[i] - paddings[i] - ends[i], 1) for i in range(2)]"
    counts: "[(x[i + 2] + paddings[i] + ends[i] - reach[i]) // strides[i] + 1 for i in range(2)]"
    taps: deformable_groups * filter[2] * filter[3]
  inputs:
    x: "[short(1, 2) if width else 0, groups * filter[1], least[0] + short(0, 2), least[1] + max(width - 1, 0)]"
    offset: {shape: "[x[0], 2 * taps, *counts]", drawn_by: deformable.usual_offsets}
    filter: "[groups * (outs if width * ins < 100 else min(outs, 2)), deformable_groups * ins, short(1, 3), short(1, 3)]"
    mask: "[x[0], taps, *counts]"
    bias: "[filter[0]]"
  draw:
    strides: "[one_of(1, 1, 2, 3) for i in range(2)]"
    paddings: "[one_of(0, 0, 1, 1, 2) for i in range(2)]"
    dilations: "[one_of(1, 1, 1, 2) for i in range(2)]"
    deformable_groups: one_of(1, 1, 2)
    groups: one_of(1, 1, 2, 3)
    end_paddings: "one_of([], [], [between(0, 2) for i in range(2)])"
  requires:
    - rank(x) == 4 and rank(filter) == 4
    - min(strides) > 0 and min(dilations) > 0
    - groups > 0 and filter[0] % groups == 0
    - deformable_groups > 0 and x[1] % deformable_groups == 0
    - x[1] == groups * filter[1]
    - min(counts) > 0
    - offset == [x[0], 2 * taps, *counts]
    - mask is none or mask == [x[0], taps, *counts]
    - bias is none or bias == [filter[0]]
  # Frameworks give meanings of their own to other lists and to negative padding.
  unspecified:
    - any(len(one) != 2 for one in [strides, paddings, ends, dilations]) or min(paddings + ends) < 0
    - 0 in filter or 0 in x[1:]
  shape: "[x[0], filter[0], *counts]"
  reference: deformable.deformable_conv
  accuracy: {scale: deformable.scale, length: "numel(filter[1:])", intermediates: deformable.partial_sums}
  stored: deformable.stored
  unjudged: deformable.unjudged
  singular: {offset: deformable.at_a_knot}
  cancelling_terms: {offset: deformable.slope_terms}
  gradient_stored: {x: 0, offset: deformable.stored_for_offset, filter: 0, mask: deformable.stored_for_mask, bias: 0}
  legacy_names: {x: Input, offset: Offset, filter: Filter, mask: Mask, out: Output}
  calls:
    onnx: >
      DeformConv via deformable_conv(x, offset, filter, mask, bias, strides, paddings, dilations, deformable_groups,
      groups, end_paddings)
    paddle: >
      vision.ops.deform_conv2d via deformable_conv(x, offset, filter, mask, bias, [strides, paddings, dilations],
      [deformable_groups, groups])
