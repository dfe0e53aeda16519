- op: matmul_integer
  like: integer_product
  doc: >
    (x - x_zero_point) @ (y - y_zero_point) in int32, for 8-bit integers. x has one zero point or one for each row,
    and y one or one for each column.
  args: (Tensor x, Tensor y, Tensor x_zero_point, Tensor y_zero_point)
  optional: x_zero_point, y_zero_point
  inputs:
    x_zero_point: {shape: "x[:1] if rank(x) == 2 and one_of(1, 0) else []"}
    y_zero_point: {shape: "y[1:] if rank(y) == 2 and one_of(1, 0) else []"}
  requires:
    - rank(x) >= 2 and rank(y) >= 2 and x[-1] == y[-2]
    - x_zero_point is none or x_zero_point in [[], [1], [x[-2]]]
    - y_zero_point is none or y_zero_point in [[], [1], [y[-1]]]
  out_dtype: int32
  calls:
    aten: _int_mm.default via int_mm
    onnx: MatMulInteger(x, y, x_zero_point, y_zero_point)
    jax: numpy.matmul via matmul_integer
