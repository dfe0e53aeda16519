- op: cast
  doc: x in another dtype. Floats are rounded to nearest, integers towards 0, and any value but 0 is true.
  args: (Tensor x, DataType dtype)
  output: Tensor(out)
  dtypes: [bool, int, float]
  elementwise: true
  draw:
    dtype: [float32, float64, float16, bfloat16, int64, int32, int16, int8, uint8, bool]
  shape: x
  lod: x
  reference: unary.cast
  out_dtype: dtype
  accuracy: copy
  # Most hardware reaches 16 bits through float32, and so rounds twice beside a tie.
  unjudged: >
    dtype in ['float16', 'bfloat16'] and rounded(x, 'float32') != x
    and rounded(x * (1 - 2 ** -23), dtype) < rounded(x * (1 + 2 ** -23), dtype)
  view: (x -> out)
  backward: cast_grad
  legacy_names: {x: X, out: Out}
