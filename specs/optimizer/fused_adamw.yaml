- op: fused_adamw
  like: tensor_op
  doc: >
    adamw for each member of the lists, with a 0-d step number for each. grad is first divided by grad_scale, and is
    stored so. maximize negates it. Without decoupled, weight_decay * param is added to it instead, which is Adam.
    If found_inf is true, nothing changes.
  args: >
    (Tensor[] param, Tensor[] grad, Tensor[] moment1, Tensor[] moment2, Tensor[] step, Tensor[] moment2_max,
    Tensor grad_scale, Tensor found_inf, float learning_rate = 0.001, float beta1 = 0.9, float beta2 = 0.999,
    float epsilon = 1e-8, float weight_decay = 0.01, bool maximize = false, bool decoupled = true)
  output: >
    Tensor[](param_out), Tensor[](moment1_out), Tensor[](moment2_out), Tensor[](moment2_max_out), Tensor[](grad_out)
  memberwise: true
  optional: moment2_max, grad_scale, found_inf
  intermediate: moment2_max_out, grad_out
  inputs:
    param: one_of([*dims], [*dims], [length()], [short(1, 3), length()])
    grad: param
    moment1: param
    moment2: {shape: param, range: [0, inf]}
    step: {shape: "[[] for one in param]", dtypes: [int64], range: [1, inf]}
    moment2_max: {shape: "one_of(param, none)", range: [0, inf]}
    grad_scale: {shape: "one_of([], none)", dtypes: [float32], range: [0.001, inf]}
    found_inf: {shape: "one_of([], none, none)", dtypes: [bool]}
  draw:
    learning_rate: [0.001, 0.1, 1]
    beta1: [0.9, 0.5, 0]
    beta2: [0.999, 0.95, 0.5]
    epsilon: [1e-8, 1e-6, 0.1]
    weight_decay: [0.01, 0, 0.5]
  requires:
    - grad == param and moment1 == param and moment2 == param
    - not moment2_max or moment2_max == param
    - len(step) == len(param)
  unspecified:
    - not 0 <= beta1 < 1 or not 0 <= beta2 < 1 or epsilon <= 0
    # Frameworks take any tensor of one element for a number.
    - any(step) or grad_scale or found_inf
  shape: {param_out: param, moment1_out: param, moment2_out: param, moment2_max_out: moment2_max, grad_out: grad}
  accuracy:
    param_out: {scale: optimizer.adam_scale, intermediates: optimizer.adam_intermediates}
    moment1_out: {scale: optimizer.first_moment_scale, intermediates: optimizer.gradient_terms}
    moment2_out: {scale: optimizer.second_moment_scale, intermediates: optimizer.squared_gradient}
    moment2_max_out: {scale: optimizer.second_moment_scale, intermediates: optimizer.squared_gradient}
    grad_out: arithmetic
  # A fused step computes in float32, and may read the moments back as it stored them.
  stored: {param_out: optimizer.adam_stored, moment1_out: 0, moment2_out: 0, moment2_max_out: 0}
  unjudged:
    param_out: optimizer.adam_unjudged
    # As beta1 * m + (1 - beta1) * grad or as m + (1 - beta1) * (grad - m), these give different infinities and NaN.
    moment1_out: optimizer.first_moment_unjudged
    # Whether a maximum keeps a NaN.
    moment2_max_out: isnan(moment2_out)
  inplace: >
    (param -> param_out), (moment1 -> moment1_out), (moment2 -> moment2_out), (moment2_max -> moment2_max_out),
    (grad -> grad_out)
  backward: null
  calls:
    aten: >
      _fused_adamw_.default | _fused_adamw_.tensor_lr | _fused_adam_.default | _fused_adam_.tensor_lr via
      fused_adamw_(param, grad, moment1, moment2, moment2_max, step, grad_scale, found_inf, decoupled,
      lr=learning_rate, beta1=beta1, beta2=beta2, eps=epsilon, weight_decay=weight_decay, maximize=maximize)
