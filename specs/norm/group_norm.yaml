- op: group_norm
  like: normalization
  doc: >
    x is [batch, channels, ...]. Each sample's groups of neighbouring channels are normalised as by layer_norm.
    The optional weight and bias are by channel.
  args: (Tensor x, Tensor weight, Tensor bias, float epsilon = 1e-5, int groups = 1)
  let:
    count: numel(x[1:]) // groups
    by_channel: "[..., *[none for length in x[2:]]]"
    by_statistic: "[..., sum([[group] * (x[1] // groups) for group in range(groups)], []), *by_channel[1:]]"
  inputs:
    x: "[short(1, 2) if width else 0, groups * members, *one_of([], [], [short(2, 2)], [short(1, 1), 2]), width or 2]"
    weight: x[1:2]
    bias: x[1:2]
  draw:
    groups: one_of(1, 2, 2, 3)
  requires:
    - rank(x) >= 2
    - groups > 0 and x[1] % groups == 0
    - weight is none or weight == x[1:2]
    - bias is none or bias == x[1:2]
  # No elements have no statistics.
  unspecified: 0 in x[1:]
  shape: {out: x, mean: "[x[0], groups]", variance: "[x[0], groups]"}
  legacy_names: {x: X, weight: Scale, bias: Bias, out: Y, mean: Mean, variance: Variance}
  calls:
    aten:
      - group_norm.default(x, groups, weight, bias, epsilon)
      - native_group_norm.default(x, weight, bias, shape(x)[0], shape(x)[1], numel(shape(x)[2:]), groups, epsilon) ->
        out, _, _
    aten_backward: native_group_norm_backward.default
    onnx: GroupNormalization via group_norm(x, weight, bias, epsilon, groups)
    paddle: nn.functional.group_norm(x, groups, epsilon, weight, bias)
    paddle_lite: group_norm(x, Scale=weight, Bias=bias, epsilon=epsilon, groups=groups, data_layout="NCHW")
