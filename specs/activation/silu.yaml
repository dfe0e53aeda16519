- op: silu
  like: sigmoid_gated
  doc: x * sigmoid(x).
  calls: {aten: silu.default, aten_backward: silu_backward.default, paddle: nn.functional.silu, jax: nn.silu,
          paddle_lite: silu,
          onnx: [via silu, Swish]}
