- op: batch_norm_training
  like: normalization
  doc: >
    batch_norm by each channel's own mean and biased variance. inv_std is 1 / sqrt(variance + epsilon); a kernel gives
    None for what it does not save. The running statistics, if there are any, keep a share momentum of their values
    and take the rest from the batch, whose variance is then divided by one element less if unbiased.
  args: >
    (Tensor x, Tensor weight, Tensor bias, Tensor running_mean, Tensor running_var, float momentum = 0.9,
    float epsilon = 1e-5, bool unbiased = false)
  output: >
    Tensor(out), Tensor(mean), Tensor(variance), Tensor(inv_std), Tensor(running_mean_out), Tensor(running_var_out)
  optional: weight, bias, running_mean, running_var
  intermediate: mean, variance, inv_std, running_mean_out, running_var_out
  let:
    count: x[0] * numel(x[2:])
    training: true
    by_channel: "[..., *[none for length in x[2:]]]"
    by_statistic: by_channel
  inputs:
    x: "[n, channels, *one_of([], [length()], [2, short(1, 3)], [short(1, 2), 2], [2, 1, 2])]"
    weight: x[1:2]
    bias: x[1:2]
    running_mean: x[1:2]
    running_var: {shape: running_mean, range: [0, inf]}
  draw:
    momentum: [0.9, 0.5, 0.99, 0]
  requires:
    - rank(x) >= 2
    - weight is none or weight == x[1:2]
    - bias is none or bias == x[1:2]
    - running_mean is none or running_mean == x[1:2]
    - running_var is none or running_var == x[1:2]
  unspecified:
    # No elements have no statistics, and one has no unbiased variance.
    - x[1] == 0 or count <= unbiased
    - (running_mean is none) != (running_var is none)
  may_refuse: count == 1
  shape:
    out: x
    mean: x[1:2]
    variance: x[1:2]
    inv_std: x[1:2]
    running_mean_out: running_mean
    running_var_out: running_var
  out_dtype:
    inv_std: float64 if x == float64 else float32
  accuracy:
    # Each has the error of the mean or of the variance.
    inv_std:
      scale: inv_std + inv_std ** 3 * (abs(mean) * sqrt(variance) + mean ** 2 * eps * (1 + count / 2) + smallest_normal / eps)
      length: count
      intermediates: 4 * count * (variance + (4 * eps * mean) ** 2)
    running_mean_out:
      scale: abs(running_mean) + abs(mean) + sqrt(variance) + smallest_normal
      length: count
      intermediates: count * (abs(mean) + sqrt(variance)) * narrowing
    running_var_out:
      scale: running_var + variance + abs(mean) * sqrt(variance) + mean ** 2 * eps * (1 + count / 2) + smallest_normal / eps
      length: count
      intermediates: 4 * count * (variance + (2 ** -21 * mean) ** 2) * narrowing
  stored:
    out: stored.batch_norm
    # Both products, and the batch's statistic.
    running_mean_out: abs(momentum * running_mean) + 2 * abs((1 - momentum) * mean)
    running_var_out: 2 * running_var_out
  unjudged:
    # As a weighted sum or as a step towards the batch's statistic, these give different infinities and NaN.
    running_mean_out: isnan(variance) or isinf(running_mean)
    running_var_out: isinf(running_var)
  # They are state, not parameters, so a kernel need not give their gradients.
  singular: {running_mean: true, running_var: true}
  inplace: (running_mean -> running_mean_out), (running_var -> running_var_out)
  calls:
    aten:
      - >
        _native_batch_norm_legit.no_stats via batch_norm_without_state(x, weight, bias, momentum, epsilon, unbiased)
        -> out, mean, inv_std
      - >
        _native_batch_norm_legit_functional.default via batch_norm_with_new_state(x, weight, bias, running_mean,
        running_var, momentum, epsilon) -> out, mean, inv_std, running_mean_out, running_var_out
        if unbiased and running_mean is not none
      - >
        native_batch_norm.default | _native_batch_norm_legit.default via batch_norm_training_(x, weight, bias,
        running_mean, running_var, momentum, epsilon) in place -> out, mean, inv_std if unbiased or running_mean is none
    aten_backward: native_batch_norm_backward.default
    onnx: >
      BatchNormalization via batch_norm_training(x, weight, bias, running_mean, running_var, momentum, epsilon)
      -> out, running_mean_out, running_var_out if running_mean is not none
    paddle: >
      nn.functional.batch_norm via batch_norm_training_(x, weight, bias, running_mean, running_var, momentum, epsilon)
      in place -> out if running_mean is not none
