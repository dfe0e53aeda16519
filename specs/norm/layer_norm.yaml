- op: layer_norm
  doc: (x - mean) / sqrt(variance + epsilon) along the last axis, times an optional weight, plus an optional bias.
  args: (Tensor x, Tensor weight, Tensor bias, float epsilon = 1e-5)
  output: Tensor(out), Tensor(mean), Tensor(variance)
  optional: weight, bias
  intermediate: mean, variance
  dtypes: [float]
  let:
    count: x[-1]
  inputs:
    x: "[*batch, n]"
    weight: [n]
    bias: [n]
  draw:
    epsilon: [1e-5, 1e-6, 0.01]
  requires: ["rank(x) >= 1", "weight is none or weight == x[-1:]", "bias is none or bias == x[-1:]"]
  unspecified: x[-1] == 0
  shape: {out: x, mean: "x[:-1]", variance: "x[:-1]"}
  out_dtype:
    mean: float64 if x == float64 else float32
    variance: float64 if x == float64 else float32
  reference: norm.layer_norm
  accuracy:
    out:
      # The mean's rounding, in units of the deviation, shifts and stretches each element. E[x*x] - E[x]**2 fails.
      # The last term is for what underflows when the weight is folded into one factor.
      scale: >
        (abs(mean[..., none]) + sqrt(variance[..., none]) + smallest_normal) / sqrt(variance[..., none] + epsilon)
        * (1 + abs(x - mean[..., none]) / sqrt(variance[..., none] + epsilon)) * (1 if weight is none else abs(weight))
        + abs(out) + (0 if bias is none else abs(bias))
        + smallest_normal * (1 + abs(x) + abs(mean[..., none]) + (0 if weight is none else abs(weight)))
      length: count
      intermediates:
        - 4 * count * (variance + (4 * eps * mean) ** 2)[..., none] * narrowing
        - >
          (1 + abs(x) + abs(mean[..., none])) * max(1 / sqrt(variance[..., none] + epsilon), 1)
          * (1 if weight is none else max(abs(weight), 1)) * narrowing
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
    out: weight is not none and isinf(weight)
    # A running mean that has met an infinity turns to NaN.
    mean: isnan(variance)
  backward: layer_norm_grad
  legacy_names: {x: X, weight: Scale, bias: Bias, out: Y, mean: Mean, variance: Variance}
