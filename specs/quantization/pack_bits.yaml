- op: pack_bits
  like: bit_packing
  doc: >
    Codes of `bits` bits along an axis, end to end in words of dtype, from the lowest bit up: the first of two 4-bit
    codes is the low nibble. Zeros fill a row's last word. With a `radix`, each `group_size` codes below it are first
    made one number, and `bits` is not used.
  args: (Tensor x, int bits = 4, int axis = -1, DataType dtype = DataType::UINT8, int radix = 0, int group_size = 1)
  let:
    word: 32 if dtype == "uint32" else 8
  inputs:
    x: {range: [0, (radix or 2 ** bits) - 1]}
  draw:
    dtype: [uint8, uint32]
  shape: replace(x, axis, ((x[axis] + group_size - 1) // group_size * width + word - 1) // word)
  out_dtype: dtype
  calls: {onnx: "Pack via pack_bits(x, bits, axis, dtype, radix, group_size)"}
