- op: instance_norm
  like: normalization
  doc: >
    x is [batch, channels, ...]. Each channel of each sample is normalised as by layer_norm. The optional weight and
    bias are by channel.
  args: (Tensor x, Tensor weight, Tensor bias, float epsilon = 1e-5)
  let:
    count: numel(x[2:])
    groups: x[1]
    by_channel: "[..., *[none for length in x[2:]]]"
    by_statistic: by_channel
  inputs:
    x: "[short(1, 2) if width else 0, channels, *one_of([], [], [short(2, 2)], [short(1, 1), 2]), width or 2]"
    weight: x[1:2]
    bias: x[1:2]
  requires: ["weight is none or weight == x[1:2]", "bias is none or bias == x[1:2]"]
  # No elements have no statistics. Paddle takes a matrix as channels of one element.
  unspecified: ["0 in x[1:]", "rank(x) < 3"]
  # One element has no unbiased variance, which a layer with running statistics also computes.
  may_refuse: count == 1
  shape: {out: x, mean: "x[:2]", variance: "x[:2]"}
  legacy_names: {x: X, weight: Scale, bias: Bias, out: Y}
  calls:
    aten: instance_norm.default(x, weight, bias, none, none, true, ignored(0.1), epsilon, ignored(false))
    aten_backward: native_batch_norm_backward.default
    onnx:
      - via instance_norm(x, weight, bias, epsilon)
      - InstanceNormalization(x, weight, bias, epsilon=epsilon) if weight is not none and bias is not none
    paddle: nn.functional.instance_norm(x, weight=weight, bias=bias, eps=epsilon)
    paddle_lite: instance_norm via instance_norm(x, weight, bias, epsilon) if rank(x) == 4
