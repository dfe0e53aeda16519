- op: qlinear_matmul
  like: integer_product
  doc: >
    The product of the dequantised x and y, quantised as by `quantize_linear` with ties to even. y has one scale and
    zero point, or one for each column.
  args: >
    (Tensor x, Tensor x_scale, Tensor x_zero_point, Tensor y, Tensor y_scale, Tensor y_zero_point, Tensor out_scale,
    Tensor out_zero_point)
  inputs:
    x_scale: {shape: "[]", dtypes: [float32], values: small-scales}
    x_zero_point: {shape: "[]"}
    y_scale: {shape: "y[1:] if rank(y) == 2 and one_of(1, 0) else []", dtypes: [float32], values: small-scales}
    y_zero_point: {shape: y_scale}
    out_scale:
      shape: "[]"
      dtypes: [float32]
      range: [2 ** -60, 2 ** 60]
      values: scales
      drawn_by: quantized_products.qlinear_matmul_scale
    out_zero_point: {shape: "[]", dtype_of: x, values: zero-points}
  requires:
    - rank(x) >= 2 and rank(y) >= 2 and x[-1] == y[-2]
    - all(one in [[], [1]] for one in [x_scale, x_zero_point, out_scale, out_zero_point])
    - all(one in [[], [1], [y[-1]]] for one in [y_scale, y_zero_point])
  accuracy: {model: exact, alternatives: quantized_products.qlinear_matmul_answers}
  calls: {onnx: QLinearMatMul}
