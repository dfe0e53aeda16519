- op: scaled_int8_mm
  like: quantized_product
  doc: >
    ((x - x_zero_point) * x_scale) @ (y * y_scale) + bias, for int8 matrices. x has one scale and zero point or one
    for each row, and y one scale or one for each column.
  args: >
    (Tensor x, Tensor y, Tensor x_scale, Tensor y_scale, Tensor bias, Tensor x_zero_point, DataType dtype = DataType::BFLOAT16)
  optional: bias, x_zero_point
  dtypes: [int8]
  inputs:
    x: {shape: "[m, k]"}
    y: {shape: "[k, n]"}
    x_scale: {shape: "one_of([m, 1], [])"}
    y_scale: {shape: "one_of([1, n], [1, n], [])"}
    x_zero_point: {shape: x_scale, dtypes: [int32], range: [-128, 127]}
  requires:
    - rank(x) == 2 and rank(y) == 2 and x[1] == y[0]
    - x_scale == [x[0], 1] or (numel(x_scale) == 1 and rank(x_scale) <= 2)
    - y_scale == [1, y[1]] or (numel(y_scale) == 1 and rank(y_scale) <= 2)
    - x_zero_point is none or x_zero_point == x_scale
    - bias is none or bias == [y[1]]
  accuracy: {scale: quantized_products.scaled_int8_terms}
