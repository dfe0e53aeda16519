- op: unpack_bits
  like: bit_packing
  doc: The first `count` of the codes that `pack_bits` has put into bytes, or for -1 as many as those hold.
  args: (Tensor x, int bits = 4, int axis = -1, int count = -1, int radix = 0, int group_size = 1)
  let:
    room: 8 * x[axis] // width * group_size
  inputs:
    x: {values: codes, drawn_by: packing.in_valid_groups}
  draw:
    count: max(room - one_of(0, 1), 0)
  requires:
    - in_rank(x, axis)
    - 1 <= bits <= 8 and group_size > 0 and (radix == 0 or 2 <= radix <= 256)
    - -1 <= count <= room
  # The bits of a group can hold a number that no codes give.
  may_refuse: radix > 0
  shape: replace(x, axis, room if count < 0 else count)
  unjudged: packing.in_no_group
  calls: {onnx: "Unpack via unpack_bits(x, bits, axis, count, radix, group_size)"}
