- op: conv3d
  doc: >
    The cross-correlation of input [batch, channels, depth, height, width], padded with zeros at both ends,
    with filter [out channels, channels / groups, depth, height, width].
  args: >
    (Tensor input, Tensor filter, int[] strides = {1, 1, 1}, int[] paddings = {0, 0, 0},
    int groups = 1, int[] dilations = {1, 1, 1})
  output: Tensor(out)
  dtypes: [float]
  let:
    reach: "[dilations[i] * (filter[i + 2] - 1) + 1 for i in range(3)]"
    least: "[max(reach[i] - 2 * paddings[i], 1) for i in range(3)]"
  inputs:
    # Lengths are capped, because the work grows with their product.
    input: >
      [between(1, 2) if width else 0, groups * filter[1], least[0] + between(0, 2), least[1] + between(0, 2),
      least[2] + min(max(width - 1, 0), 256)]
    filter: "[groups * (min(outs, 65) if width * ins < 100 else 2), min(ins, 65), between(1, 2), between(1, 2), between(1, 3)]"
  draw:
    strides: "[one_of(1, 1, 2, 3) for i in range(3)]"
    paddings: "[one_of(0, 0, 1, 1, 2) for i in range(3)]"
    dilations: "[one_of(1, 1, 1, 2) for i in range(3)]"
    groups: one_of(1, 1, 2, 2)
  requires:
    - rank(input) == 5 and rank(filter) == 5
    - min(strides) > 0 and min(dilations) > 0
    - groups > 0 and filter[0] % groups == 0
    - input[1] == groups * filter[1]
    - all(input[i + 2] + 2 * paddings[i] >= reach[i] for i in range(3))
  # Frameworks give meanings of their own to an input with no batch, to other lists and to negative padding.
  unspecified:
    - rank(input) == 4
    - len(strides) != 3 or len(paddings) != 3 or len(dilations) != 3 or min(paddings) < 0
    - 0 in filter or 0 in input[1:]
  shape: "[input[0], filter[0], *[(input[i + 2] + 2 * paddings[i] - reach[i]) // strides[i] + 1 for i in range(3)]]"
  reference: windows.convolve
  accuracy:
    model: sum
    length: numel(filter[1:])
  # Padding may be skipped, or multiplied.
  unjudged: any(paddings) and not all(isfinite(filter))
  backward: conv3d_grad
  legacy_names: {input: Input, filter: Filter, out: Output}
