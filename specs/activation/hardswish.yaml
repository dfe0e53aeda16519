- op: hardswish
  like: unary
  doc: x * relu6(x + 3) / 6.
  aliases: [hard_swish]
  precise: precise_activation.hardswish
  accuracy:
    model: formula
    # As x * (x / 6 + 0.5) it cancels near -3.
    scale: abs(x) if abs(x) <= 3 else 0
  stored: 2 * abs(out)
  gradient_stored: 0
  kinks: [x == -3, x == 3]
  calls: {aten: hardswish.default, aten_backward: hardswish_backward.default,
          onnx: HardSwish, paddle: nn.functional.hardswish, jax: nn.hard_swish,
          paddle_lite: "hard_swish(x, threshold=6.0, scale=6.0, offset=3.0)"}
