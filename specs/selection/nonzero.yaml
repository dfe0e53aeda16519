- op: nonzero
  like: tensor_op
  doc: >
    The indices of the elements that are not zero, one row for each, in row-major order. NaN is not zero, and -0 is.
    `transposed` gives one column for each.
  args: (Tensor condition, bool transposed = false)
  dtypes: [all]
  inputs: {condition: {drawn_by: selection.partly_zero}}
  let: {count: unknown(numel(condition))}
  shape: "[rank(condition), count] if transposed else [count, rank(condition)]"
  out_dtype: int64
  accuracy: exact
  backward: null
  calls:
    aten: nonzero.default
    onnx:
      - NonZero(condition) if transposed
      - via nonzero(condition)
    array_api: nonzero via nonzero(condition, transposed)
    paddle: nonzero
    jax: numpy.argwhere
    paddle_lite: where_index(Condition=condition)
