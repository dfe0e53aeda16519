- op: scaled_mm
  like: quantized_product
  doc: >
    (x * x_scale) @ (y * y_scale) + bias, for float8 matrices. x has one scale or one for each row, and y one or one
    for each column. With a `block_size`, x has one for each such run of a row, and y one for each such square.
  args: >
    (Tensor x, Tensor y, Tensor x_scale, Tensor y_scale, Tensor bias, DataType dtype = DataType::BFLOAT16, int block_size = 0)
  dtypes: [float8]
  let:
    depth: (x[1] + block_size - 1) // block_size
    x_scales: "[x[0], depth if block_size else 1]"
    y_scales: "[depth, (y[1] + block_size - 1) // block_size] if block_size else [1, y[1]]"
  inputs:
    x: {shape: "[m, k * max(block_size // 2, 1) if k < 8 else k]"}
    y: {shape: "[x[1], n * max(block_size // 2, 1) if n < 4 else n]"}
    x_scale: {shape: "x_scales if block_size or one_of(1, 0) else []"}
    y_scale: {shape: "y_scales if block_size or (x_scale != []) == one_of(true, true, true, false) else []"}
  draw:
    block_size: one_of(0, 0, 0, 0, 4, 128)
  requires:
    - rank(x) == 2 and rank(y) == 2 and x[1] == y[0]
    - block_size >= 0
    - x_scale == x_scales or (block_size == 0 and numel(x_scale) == 1 and rank(x_scale) <= 2)
    - y_scale == y_scales or (block_size == 0 and numel(y_scale) == 1 and rank(y_scale) <= 2)
    - bias is none or bias == [y[1]]
  accuracy: {scale: quantized_products.scaled_terms}
  calls:
    aten: _scaled_mm.default via scaled_mm(x, y, x_scale, y_scale, bias, dtype)
