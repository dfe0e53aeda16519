- op: group_norm
  doc: >
    x is [batch, channels, ...]. Each sample's groups of neighbouring channels are normalised as by layer_norm.
    The optional weight and bias are by channel.
  args: (Tensor x, Tensor weight, Tensor bias, float epsilon = 1e-5, int groups = 1)
  output: Tensor(out), Tensor(mean), Tensor(variance)
  optional: weight, bias
  intermediate: mean, variance
  dtypes: [float]
  let:
    count: numel(x[1:]) // groups
    # Indices that spread a parameter, and a statistic, over x.
    by_channel: "[..., *[none for length in x[2:]]]"
    by_group: "[..., [channel * groups // x[1] for channel in range(x[1])], *by_channel[1:]]"
  inputs:
    x: "[between(1, 2) if width else 0, groups * min(members, 65), *one_of([], [], [2], [1, 2]), width or 2]"
    weight: x[1:2]
    bias: x[1:2]
  draw:
    epsilon: [1e-5, 1e-6, 0.01]
    groups: one_of(1, 2, 2, 3)
  requires:
    - rank(x) >= 2
    - groups > 0 and x[1] % groups == 0
    - weight is none or weight == x[1:2]
    - bias is none or bias == x[1:2]
  unspecified: 0 in x[1:]
  shape: {out: x, mean: "[x[0], groups]", variance: "[x[0], groups]"}
  out_dtype:
    mean: float64 if x == float64 else float32
    variance: float64 if x == float64 else float32
  reference: norm.group_norm
  accuracy:
    out:
      # The mean's rounding, in units of the deviation, shifts and stretches each element. E[x*x] - E[x]**2 fails.
      # The last term is for what underflows when the weight is folded into one factor.
      scale: >
        ((abs(mean) + sqrt(variance) + smallest_normal) / sqrt(variance + epsilon))[by_group]
        * (1 + abs(x - mean[by_group]) / sqrt(variance[by_group] + epsilon))
        * (1 if weight is none else abs(weight[by_channel]))
        + abs(out) + (0 if bias is none else abs(bias[by_channel]))
        + smallest_normal * (1 + abs(x) + abs(mean[by_group]) + (0 if weight is none else abs(weight[by_channel])))
      length: count
      intermediates:
        - 4 * count * (variance + (4 * eps * mean) ** 2)[by_group] * narrowing
        - >
          (1 + abs(x) + abs(mean[by_group])) * max(1 / sqrt(variance[by_group] + epsilon), 1)
          * (1 if weight is none else max(abs(weight[by_channel]), 1)) * narrowing
    mean:
      scale: abs(mean) + sqrt(variance) + smallest_normal
      length: count
      intermediates: count * (abs(mean) + sqrt(variance))
    variance:
      scale: variance + abs(mean) * sqrt(variance) + mean ** 2 * eps * (1 + count / 2) + smallest_normal / eps
      length: count
      intermediates: 4 * count * (variance + (4 * eps * mean) ** 2)
  unjudged:
    # A kernel may multiply x and the mean by the weight before it subtracts.
    out: weight is not none and isinf(weight[by_channel])
    # A running mean that has met an infinity turns to NaN.
    mean: isnan(variance)
  backward: group_norm_grad
  legacy_names: {x: X, weight: Scale, bias: Bias, out: Y, mean: Mean, variance: Variance}
