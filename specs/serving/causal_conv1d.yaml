- op: causal_conv1d
  like: tensor_op
  doc: >
    A depthwise convolution of x [batch, channels, length] with weight [channels, 1, taps] that looks only back, plus an
    optional bias, and then the activation "none" or "silu". Before x stands state [batch, channels, (taps - 1) * dilation],
    or zeros. state_out has the last samples of both, for the next call.
  args: (Tensor x, Tensor weight, Tensor bias, Tensor state, str activation = "none", int dilation = 1)
  output: Tensor(out), Tensor(state_out)
  optional: bias, state
  let: {history: "(weight[2] - 1) * dilation"}
  inputs:
    x: "swap([short(1, 3), places, channels], 1, 2)"
    weight: "[x[1], 1, min(short(1, 5), 64)]"
    bias: x[1:2]
    state: "[x[0], x[1], history]"
  draw:
    activation: [none, silu]
    dilation: one_of(1, 1, 1, 2, 3)
  requires:
    - rank(x) == 3 and rank(weight) == 3 and weight[:2] == [x[1], 1]
    - weight[2] > 0 and dilation > 0
    - bias is none or bias == x[1:2]
    - state is none or state == [x[0], x[1], history]
  shape: {out: x, state_out: "[x[0], x[1], history]"}
  reference: causal_conv.causal_conv1d
  accuracy:
    out: {scale: causal_conv.conv_scale, length: "weight[2] + 1", underflows: true, intermediates: causal_conv.conv_terms}
    state_out: copy
  stored: {out: causal_conv.conv_stored}
  gradient_stored:
    x: causal_conv.conv_x_grad
    weight: causal_conv.conv_weight_grad
    bias: causal_conv.conv_bias_grad
    state: causal_conv.conv_state_grad
  unjudged: {out: causal_conv.conv_unjudged}
  calls: {onnx: "CausalConvWithState via causal_conv1d(x, weight, bias, state, activation, dilation)"}
