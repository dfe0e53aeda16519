- op: bitwise_right_shift
  like: bitwise
  doc: x / 2 ** y, rounded down. So the sign is kept, and a shift by the whole width or more gives 0 or -1.
  dtypes: [int]
  reference: pointwise.right_shift
  accuracy: arithmetic
  # The Array API requires a count that is not negative.
  unjudged: y < 0
  calls:
    aten:
      - bitwise_right_shift.Tensor
      - bitwise_right_shift.Tensor_Scalar(x, number(y))
      - __rshift__.Tensor
      - __rshift__.Scalar(x, number(y))
      - bitwise_right_shift_.Tensor
      - bitwise_right_shift_.Tensor_Scalar(x, number(y))
    onnx: BitShift(x, y, direction="RIGHT")
    array_api: bitwise_right_shift
    paddle: bitwise_right_shift
    jax: numpy.right_shift
