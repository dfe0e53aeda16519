- op: momentum
  like: tensor_op
  doc: >
    A step of gradient descent with momentum. With g = grad + weight_decay * param, velocity becomes mu * velocity + g.
    param loses learning_rate times that, or with use_nesterov times g + mu * the new velocity.
  args: >
    (Tensor param, Tensor grad, Tensor velocity, float learning_rate = 0.001, float mu = 0.9,
    bool use_nesterov = false, float weight_decay = 0)
  output: Tensor(param_out), Tensor(velocity_out)
  draw:
    learning_rate: [0.001, 0.1, 1]
    mu: [0.9, 0.5, 0.99]
    weight_decay: [0, 0.0001, 0.5]
  requires: grad == param and velocity == param
  # Frameworks then keep no velocity.
  unspecified: mu == 0
  shape: param
  accuracy:
    param_out: {scale: optimizer.sgd_scale, intermediates: optimizer.sgd_terms}
    velocity_out: {scale: optimizer.velocity_terms, intermediates: optimizer.velocity_terms}
  stored: {param_out: optimizer.sgd_stored, velocity_out: optimizer.velocity_stored}
  # Whether a weight decay of zero is skipped or multiplied.
  unjudged: not isfinite(param) and weight_decay == 0
  inplace: (param -> param_out), (velocity -> velocity_out)
  backward: null
  calls:
    aten: via momentum_(param, grad, velocity, learning_rate, mu, use_nesterov, weight_decay)
    paddle: via momentum_(param, grad, velocity, learning_rate, mu, use_nesterov, weight_decay)
