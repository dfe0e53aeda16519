- op: bincount
  like: tensor_op
  doc: How often each number from 0 to the largest occurs in x. The result has at least minlength entries.
  args: (Tensor x, int minlength = 0)
  dtypes: [int64, int32, int16, int8, uint8]
  inputs:
    x: {shape: "[count]", range: [0, inf], drawn_by: selection.bin_numbers}
  draw: {minlength: [0, 1, 8, 64, 300]}
  requires: ["rank(x) == 1", "minlength >= 0"]
  shape: "[unknown()]"
  out_dtype: int64
  accuracy: exact
  backward: null
  calls:
    aten: bincount.default(x, none, minlength)
    paddle: bincount(x, none, minlength)
    jax: numpy.bincount(x, none, minlength)
