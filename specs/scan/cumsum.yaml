- op: cumsum
  like: scan
  doc: >
    The running sum along an axis, or with flatten along all elements in row-major order. With exclusive an element is
    left out of its own sum, and with reverse the sum runs from the end. Integers and booleans sum to int64.
  args: (Tensor x, int axis = -1, bool flatten = false, bool exclusive = false, bool reverse = false)
  dtypes: [all]
  out_dtype: int64 if is_integer(x) else x
  accuracy:
    model: sum
    length: numel(x) if flatten else x[axis]
    componentwise: true
  stored: 0
  gradient_stored: 0
  calls:
    aten: cumsum.default(x, axis)
    onnx: CumSum(x, axis, exclusive=exclusive, reverse=reverse)
    array_api: cumulative_sum(x, axis=axis)
    paddle: cumsum(x, none if flatten else axis)
    jax: numpy.cumsum(x, none if flatten else axis)
    paddle_lite: cumsum(x, axis=axis, flatten=flatten, exclusive=exclusive, reverse=reverse)
