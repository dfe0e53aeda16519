- op: fused_sgd
  like: tensor_op
  doc: >
    momentum for each member of the lists, or plain gradient descent without velocity. grad is first divided by
    grad_scale, and is stored so. maximize negates it. A velocity gains (1 - dampening) * g, and in the first step is
    set to g. If found_inf is true, nothing changes.
  args: >
    (Tensor[] param, Tensor[] grad, Tensor[] velocity, Tensor grad_scale, Tensor found_inf,
    float learning_rate = 0.001, float mu = 0.9, bool use_nesterov = false, float weight_decay = 0,
    float dampening = 0, bool maximize = false, bool is_first_step = false)
  output: Tensor[](param_out), Tensor[](velocity_out), Tensor[](grad_out)
  memberwise: true
  optional: velocity, grad_scale, found_inf
  intermediate: velocity_out, grad_out
  inputs:
    param: one_of([*dims], [*dims], [length()], [short(1, 3), length()])
    grad: param
    velocity: param
    grad_scale: {shape: "one_of([], none)", dtypes: [float32], range: [0.001, inf]}
    found_inf: {shape: "one_of([], none, none)", dtypes: [bool]}
  draw:
    learning_rate: [0.001, 0.1, 1]
    mu: [0.9, 0.5, 0.99]
    weight_decay: [0, 0.0001, 0.5]
    dampening: [0, 0.25]
  requires: ["grad == param", "not velocity or velocity == param"]
  # Frameworks then keep no velocity, and take any tensor of one element for a number.
  unspecified: ["velocity and mu == 0", "grad_scale or found_inf"]
  shape: {param_out: param, velocity_out: velocity, grad_out: grad}
  accuracy:
    param_out: {scale: optimizer.sgd_scale, intermediates: optimizer.sgd_terms}
    velocity_out: {scale: optimizer.velocity_terms, intermediates: optimizer.velocity_terms}
    grad_out: arithmetic
  stored: {param_out: optimizer.sgd_stored, velocity_out: optimizer.velocity_stored}
  unjudged:
    # Whether a weight decay of zero is skipped or multiplied.
    velocity_out: not isfinite(param) and weight_decay == 0
    param_out: not isfinite(param) and weight_decay == 0
  inplace: (param -> param_out), (velocity -> velocity_out), (grad -> grad_out)
  backward: null
  calls:
    aten: >
      _fused_sgd_.default | _fused_sgd_.tensor_lr via fused_sgd_(param, grad, velocity, grad_scale, found_inf, mu,
      lr=learning_rate, nesterov=use_nesterov, weight_decay=weight_decay, dampening=dampening, maximize=maximize,
      is_first_step=is_first_step)
