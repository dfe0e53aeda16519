- op: swish
  like: sigmoid_gated
  doc: x * sigmoid(x), as silu is. Paddle has a kernel for each.
  calls: {aten: silu.default, aten_backward: silu_backward.default, paddle: nn.functional.swish, jax: nn.swish,
          paddle_lite: "swish(x, beta=1.0)",
          onnx: [via silu, Swish]}
