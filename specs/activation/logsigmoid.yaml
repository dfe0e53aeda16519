- op: logsigmoid
  like: unary
  doc: log(sigmoid(x)).
  aliases: [log_sigmoid]
  precise: precise_activation.logsigmoid
  accuracy:
    model: formula
    # In the tail it is -exp(-x), which kernels take in base 2.
    scale: abs(out) * max(x, 0)
    underflows: true
  stored: 2 * abs(out)
  gradient_stored: 0
  # Kernels take 1 - sigmoid, or exp(out - x) from the rounded output.
  gradient_floor: 1 + min(abs(out), exp(-abs(x)) / eps)
  calls: {aten: [log_sigmoid.default, "log_sigmoid_forward.default -> out, _"],
          aten_backward: log_sigmoid_backward.default, paddle: nn.functional.log_sigmoid, jax: nn.log_sigmoid}
