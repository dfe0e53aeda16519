- op: rms_norm
  like: tensor_op
  doc: >
    x over its root mean square over the axes from begin_norm_axis on, times an optional weight. inv_var is 1 over that
    root.
  args: (Tensor x, Tensor weight, float epsilon = 1e-6, int begin_norm_axis = -1)
  output: Tensor(out), Tensor(inv_var)
  optional: weight
  intermediate: inv_var
  let:
    count: numel(x[begin_norm_axis:])
    axes: range(rank(x))[begin_norm_axis:]
    by_statistic: "[..., *[none for axis in axes]]"
  inputs:
    x: "[*batch, n]"
    weight: x[begin_norm_axis:]
  draw:
    epsilon: [1e-6, 1e-5, 0.01]
    begin_norm_axis: one_of(-1, between(-rank(x), rank(x) - 1))
  requires: ["in_rank(x, begin_norm_axis)", "weight is none or weight == x[begin_norm_axis:]"]
  # No elements have no statistics.
  unspecified: count == 0
  shape: {out: x, inv_var: "x[:begin_norm_axis]"}
  out_dtype: {inv_var: float64 if x == float64 else float32}
  accuracy:
    out:
      # The squares may be subnormal, and so may the normalised value.
      scale: abs(out) * (1 + smallest_normal * inv_var[by_statistic] ** 2) + smallest_normal * (1 if weight is none else abs(weight))
      length: count
      # A kernel may take the weight before or after it divides.
      intermediates: ["sum(x * x, axes) * narrowing", "0 if weight is none else x * weight * narrowing"]
    inv_var:
      scale: abs(inv_var)
      length: count
      intermediates: sum(x * x, axes)
  stored:
    # The inverse root, and the normalised value before the weight scales it.
    out: 2 * (abs(out) + smallest_normal * (0 if weight is none else abs(weight)))
  gradient_stored: {x: stored.rms_norm_x_grad, weight: stored.rms_norm_weight_grad}
  calls:
    aten:
      - rms_norm.default(x, shape(x)[-1:], weight, epsilon)
      - rms_norm.default via rms_norm_of_axes(x, weight, epsilon, begin_norm_axis)
    onnx:
      - via rms_norm(x, weight, epsilon, begin_norm_axis)
      - RMSNormalization(x, weight, epsilon=epsilon, axis=begin_norm_axis) if weight is not none
    paddle: nn.functional.rms_norm(x, shape(x)[-1:], weight, epsilon)
