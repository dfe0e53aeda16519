- op: batch_norm
  doc: >
    x is [batch, channels, ...]. Each channel is normalised by the running statistics, or in training by its own mean
    and biased variance. The running ones are not updated, and need no gradient. mean and variance are those used.
  args: >
    (Tensor x, Tensor running_mean, Tensor running_var, Tensor weight, Tensor bias,
    bool training = false, float epsilon = 1e-5)
  output: Tensor(out), Tensor(mean), Tensor(variance)
  optional: weight, bias
  intermediate: mean, variance
  dtypes: [float]
  let:
    count: x[0] * numel(x[2:]) if training else 1
    # An index that spreads a parameter over x.
    by_channel: "[..., *[none for length in x[2:]]]"
  inputs:
    x: "[n, channels, *one_of([], [length()], [2, between(1, 3)], [between(1, 2), 2], [2, 1, 2])]"
    running_mean: [channels]
    running_var: {shape: [channels], range: [0, inf]}
    weight: [channels]
    bias: [channels]
  draw:
    epsilon: [1e-5, 1e-6, 0.01]
  requires:
    - rank(x) >= 2
    - running_mean == x[1:2] and running_var == x[1:2]
    - weight is none or weight == x[1:2]
    - bias is none or bias == x[1:2]
  unspecified: ["x[1] == 0", "count == 0"]
  may_refuse: training and count == 1
  shape: {out: x, mean: "x[1:2]", variance: "x[1:2]"}
  out_dtype:
    mean: float64 if x == float64 else float32
    variance: float64 if x == float64 else float32
  reference: norm.batch_norm
  accuracy:
    out:
      # The mean's rounding, in units of the deviation, shifts and stretches each element. E[x*x] - E[x]**2 fails.
      # The last term is for what underflows when the weight is folded into one factor.
      scale: >
        ((abs(mean) + (sqrt(variance) if training else 0) + smallest_normal) / sqrt(variance + epsilon))[by_channel]
        * (1 + training * abs(x - mean[by_channel]) / sqrt(variance[by_channel] + epsilon))
        * (1 if weight is none else abs(weight[by_channel]))
        + abs(out) + (0 if bias is none else abs(bias[by_channel]))
        + smallest_normal * (1 + abs(x) + abs(mean[by_channel]) + (0 if weight is none else abs(weight[by_channel])))
      length: count
      intermediates:
        - 4 * count * (variance + (4 * eps * mean) ** 2)[by_channel] * narrowing if training else 0
        - >
          (1 + abs(x) + abs(mean[by_channel])) * max(1 / sqrt(variance[by_channel] + epsilon), 1)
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
  backward: batch_norm_grad
  singular: {running_mean: true, running_var: true}
