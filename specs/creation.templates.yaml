# Ops that make a tensor from attributes.

# An op without inputs. Its `DataType` attribute is the dtype under test.
- template: creation
  like: tensor_op
  accuracy: copy
  backward: null

- template: constant
  like: creation
  args: (IntArray shape, DataType dtype = DataType::FLOAT32)
  dtypes: [all]
  draw: {shape: dims()}
  shape: shape

- template: constant_like
  like: creation
  args: (Tensor x, DataType dtype = DataType::UNDEFINED)
  dtypes: [all]
  draw:
    dtype: one_of(none, none, none, none, one_of("float32", "float64", "float16", "int64", "int32", "bool"))
  shape: x
  out_dtype: x if dtype == "undefined" else dtype

- template: cosine_window
  like: creation
  args: (int window_length, bool periodic = true, DataType dtype = DataType::FLOAT32)
  draw: {window_length: length()}
  shape: "[window_length]"
  # The terms add up to 1 in size, and cancel towards the ends.
  accuracy: {model: function, scale: 1}
  stored: 0

- template: frequencies
  like: creation
  args: (int n, double d = 1.0, DataType dtype = DataType::FLOAT32)
  draw: {n: length(), d: [1.0, 0.5, 0.1, 2.0, 3.0, 0.001]}
  unspecified: n < 1 or d <= 0
  accuracy: function
  # The index, before it is scaled.
  stored: abs(out)
