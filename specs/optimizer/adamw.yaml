- op: adamw
  like: tensor_op
  doc: >
    Step number `step` of AdamW, counted from 1. The moments move towards grad and its square, and param * (1 -
    learning_rate * weight_decay) loses learning_rate * m / (sqrt(v) + epsilon), where m and v are the new moments over
    1 - beta ** step. With moment2_max, v comes from the largest moment2 so far (AMSGrad).
  args: >
    (Tensor param, Tensor grad, Tensor moment1, Tensor moment2, Tensor moment2_max, float learning_rate = 0.001,
    float beta1 = 0.9, float beta2 = 0.999, float epsilon = 1e-8, float weight_decay = 0.01, int64_t step = 1)
  output: Tensor(param_out), Tensor(moment1_out), Tensor(moment2_out), Tensor(moment2_max_out)
  optional: moment2_max
  intermediate: moment2_max_out
  inputs:
    moment2: {range: [0, inf]}
    moment2_max: {shape: "one_of(param, none)", range: [0, inf]}
  draw:
    learning_rate: [0.001, 0.1, 1]
    beta1: [0.9, 0.5, 0]
    beta2: [0.999, 0.95, 0.5]
    epsilon: [1e-8, 1e-6, 0.1]
    weight_decay: [0.01, 0, 0.5]
    step: [1, 2, 3, 10, 1000, 100000]
  requires:
    - grad == param and moment1 == param and moment2 == param
    - moment2_max is none or moment2_max == param
  unspecified: ["not 0 <= beta1 < 1 or not 0 <= beta2 < 1", "epsilon <= 0 or step < 1"]
  shape: {param_out: param, moment1_out: param, moment2_out: param, moment2_max_out: moment2_max}
  accuracy:
    param_out: {scale: optimizer.adam_scale, intermediates: optimizer.adam_intermediates}
    moment1_out: {scale: optimizer.first_moment_scale}
    moment2_out: {scale: optimizer.second_moment_scale, intermediates: optimizer.squared_gradient}
    moment2_max_out: {scale: optimizer.second_moment_scale, intermediates: optimizer.squared_gradient}
  stored:
    param_out: optimizer.unfused_adam_stored
    moment1_out: 0
    # The decayed moment.
    moment2_out: beta2 * moment2
    moment2_max_out: beta2 * moment2
  unjudged:
    param_out: optimizer.adam_unjudged
    # As beta1 * m + (1 - beta1) * grad or as m + (1 - beta1) * (grad - m), these give different infinities and NaN.
    moment1_out: optimizer.first_moment_unjudged
    # Whether a maximum keeps a NaN.
    moment2_max_out: isnan(moment2_out)
  inplace: (param -> param_out), (moment1 -> moment1_out), (moment2 -> moment2_out), (moment2_max -> moment2_max_out)
  backward: null
  calls:
    aten: via adamw_(param, grad, moment1, moment2, moment2_max, learning_rate, beta1, beta2, epsilon, weight_decay, step)
    paddle: via adamw_(param, grad, moment1, moment2, moment2_max, learning_rate, beta1, beta2, epsilon, weight_decay,
      step)
