- op: my_gather
  args: (Tensor x, Tensor index, int axis = 0)
  output: Tensor(out)
  dtypes: [all]
  inputs:
    index:
      shape: [count]
      dtypes: [int32, int64]
      range: [0, "x[axis] - 1"]
  draw: {axis: axis_of(x)}
  requires: in_rank(x, axis)
  unspecified: ["rank(x) == 0", "rank(index) != 1"]
  shape: replace(x, axis, index[0])
  reference: movement.gather
  accuracy: copy

- op: my_signature
  args: >
    (Tensor[] xs, Tensor x, int64_t n = 0L, Scalar s = 1, str mode = "a", int[] a = {1, 1}, int64_t[] b = {},
    IntArray c = {2}, float[] d = {0.5f}, DataType dtype = DataType::FLOAT32, Place place = CPUPlace(),
    DataLayout layout = DataLayout::NCHW)
  output: Tensor(out), Tensor[](parts)
