- op: layer_norm
  like: normalization
  doc: >
    (x - mean) / sqrt(variance + epsilon) over the axes from begin_norm_axis on, times an optional weight, plus an
    optional bias.
  args: (Tensor x, Tensor weight, Tensor bias, float epsilon = 1e-5, int begin_norm_axis = -1)
  let:
    count: numel(x[begin_norm_axis:])
    by_channel: "[...]"
    by_statistic: "[..., *[none for length in x[begin_norm_axis:]]]"
  inputs:
    x: "[*batch, n]"
    weight: x[begin_norm_axis:]
    bias: x[begin_norm_axis:]
  draw:
    begin_norm_axis: one_of(-1, between(-rank(x), rank(x) - 1))
  requires:
    - in_rank(x, begin_norm_axis)
    - weight is none or weight == x[begin_norm_axis:]
    - bias is none or bias == x[begin_norm_axis:]
  # No elements have no statistics.
  unspecified: count == 0
  shape: {out: x, mean: "x[:begin_norm_axis]", variance: "x[:begin_norm_axis]"}
  legacy_names: {x: X, weight: Scale, bias: Bias, out: Y, mean: Mean, variance: Variance}
  calls:
    aten:
      - layer_norm.default(x, shape(x)[-1:], weight, bias, epsilon)
      - native_layer_norm.default(x, shape(x)[-1:], weight, bias, epsilon) -> out, _, _
      - native_layer_norm.default | layer_norm.default via layer_norm_of_axes(x, weight, bias, epsilon, begin_norm_axis)
    aten_backward: native_layer_norm_backward.default
    onnx:
      - via layer_norm(x, weight, bias, epsilon, begin_norm_axis)
      - LayerNormalization(x, weight, bias, epsilon=epsilon, axis=begin_norm_axis) if weight is not none
    paddle:
      - nn.functional.layer_norm(x, shape(x)[-1:], weight, bias, epsilon) if rank(x) != 1
      - nn.functional.layer_norm via layer_norm_of_axes(x, weight, bias, epsilon, begin_norm_axis) if rank(x) != 1
    jax: nn.standardize(x, epsilon=epsilon, algorithm="stable")
    paddle_lite: layer_norm(x, Scale=weight, Bias=bias, epsilon=epsilon, begin_norm_axis=rank(x) - 1)
