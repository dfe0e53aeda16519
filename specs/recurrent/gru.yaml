- op: gru
  like: recurrent_layer
  doc: >
    One layer of gated recurrent units, with the shapes of rnn. The rows of the weights are the update gate z, the reset
    gate r and the candidate n, and h becomes (1 - z) * n + z * h. r scales weight_hh h plus its bias, as in torch,
    Paddle and cuDNN; without linear_before_reset it scales h itself, as in ONNX by default.
  args: >
    (Tensor x, Tensor weight_ih, Tensor weight_hh, Tensor bias, Tensor sequence_lens, Tensor initial_h,
    str direction = "forward", bool batch_first = false, bool linear_before_reset = true)
  let: {gates: 3}
  calls:
    aten: gru.input via recurrent_layer("gru", x, weight_ih, weight_hh, bias, sequence_lens, [initial_h], direction,
      batch_first)
    aten_backward: [select_backward.default, sigmoid_backward.default, slice_backward.default, tanh_backward.default]
    onnx: GRU via recurrent_layer("GRU", x, weight_ih, weight_hh, bias, sequence_lens, initial_h,
      direction=direction, layout=batch_first, linear_before_reset=linear_before_reset)
    paddle: via recurrent_layer("gru", x, weight_ih, weight_hh, bias, sequence_lens, [initial_h], direction, batch_first)
