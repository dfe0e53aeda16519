- op: cumsum
  doc: >
    The running sum along an axis, or with flatten along all elements in row-major order. With exclusive an element is
    left out of its own sum, and with reverse the sum runs from the end. Integers and booleans sum to int64.
  args: (Tensor x, int axis = -1, bool flatten = false, bool exclusive = false, bool reverse = false)
  output: Tensor(out)
  dtypes: [all]
  draw:
    axis: -1 if flatten else axis_of(x)
  requires: flatten or in_rank(x, axis)
  unspecified: ["rank(x) == 0 and not flatten", "flatten and axis != -1"]
  shape: "[numel(x)] if flatten else x"
  out_dtype: int64 if is_integer(x) else x
  reference: scan.cumsum
  accuracy:
    model: sum
    length: numel(x) if flatten else x[axis]
    componentwise: true
  backward: cumsum_grad
  legacy_names: {x: X, out: Out}
