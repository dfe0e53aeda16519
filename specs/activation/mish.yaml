- op: mish
  like: gated_activation
  doc: x * tanh(softplus(x)).
  precise: precise_activation.mish
  calls: {aten: mish.default, aten_backward: mish_backward.default,
          onnx: Mish, paddle: nn.functional.mish, jax: nn.mish, paddle_lite: "mish(x, threshold=20.0)"}
