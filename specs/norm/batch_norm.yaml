- op: batch_norm
  like: normalization
  doc: >
    x is [batch, channels, ...]. Each channel is normalised by the running statistics, or in training by its own mean
    and biased variance. The running ones need no gradient, and only batch_norm_training updates them. mean and
    variance are those used.
  args: >
    (Tensor x, Tensor running_mean, Tensor running_var, Tensor weight, Tensor bias,
    bool training = false, float epsilon = 1e-5)
  let:
    count: x[0] * numel(x[2:]) if training else 1
    by_channel: "[..., *[none for length in x[2:]]]"
    by_statistic: by_channel
  inputs:
    x: "[n, channels, *one_of([], [length()], [2, short(1, 3)], [short(1, 2), 2], [2, 1, 2])]"
    running_mean: [channels]
    running_var: {shape: [channels], range: [0, inf]}
    weight: [channels]
    bias: [channels]
  requires:
    - rank(x) >= 2
    - running_mean == x[1:2] and running_var == x[1:2]
    - weight is none or weight == x[1:2]
    - bias is none or bias == x[1:2]
  # No elements have no statistics.
  unspecified: ["x[1] == 0", "count == 0"]
  # One element has no unbiased variance, which training also computes.
  may_refuse: training and count == 1
  shape: {out: x, mean: "x[1:2]", variance: "x[1:2]"}
  # They are state, not parameters, so a kernel need not give their gradients.
  singular: {running_mean: true, running_var: true}
  stored: {out: stored.batch_norm}
  calls:
    aten:
      - batch_norm.default via batch_norm(x, running_mean, running_var, weight, bias, training, epsilon)
      - native_batch_norm.default(x, weight, bias, running_mean, running_var, false, ignored(0.1), epsilon) -> out, _, _
      - _native_batch_norm_legit.default(x, weight, bias, running_mean, running_var, false, ignored(0.1), epsilon) ->
        out, _, _
      - _native_batch_norm_legit_no_training.default(x, weight, bias, running_mean, running_var, ignored(0.1), epsilon) ->
        out, _, _
    aten_backward: native_batch_norm_backward.default
    onnx:
      - via batch_norm(x, running_mean, running_var, weight, bias, training, epsilon)
      - BatchNormalization(x, weight, bias, running_mean, running_var, epsilon=epsilon, momentum=ignored(0.9)) if weight
        is not none and bias is not none
    paddle: nn.functional.batch_norm via batch_norm(x, running_mean, running_var, weight, bias, training=training,
      epsilon=epsilon)
    paddle_lite: batch_norm via batch_norm(x, running_mean, running_var, weight, bias, epsilon)
