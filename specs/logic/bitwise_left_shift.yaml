- op: bitwise_left_shift
  like: bitwise
  doc: The bits of x moved up by y places. Those that leave are lost, so a shift by the whole width or more gives 0.
  dtypes: [int]
  reference: pointwise.left_shift
  accuracy: arithmetic
  # The Array API requires a count that is not negative.
  unjudged: y < 0
  calls:
    aten:
      - bitwise_left_shift.Tensor
      - bitwise_left_shift.Tensor_Scalar(x, number(y))
      - __lshift__.Tensor
      - __lshift__.Scalar(x, number(y))
      - bitwise_left_shift_.Tensor
      - bitwise_left_shift_.Tensor_Scalar(x, number(y))
    onnx: BitShift(x, y, direction="LEFT")
    array_api: bitwise_left_shift
    paddle: bitwise_left_shift
    jax: numpy.left_shift
