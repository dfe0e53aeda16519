- op: rnn
  like: recurrent_layer
  doc: >
    One layer of h = activation(weight_ih x + weight_hh h + biases) over x [steps, batch, features]. The weights are
    [directions, hidden, ...], and bias holds the bias of weight_ih and then that of weight_hh. out is
    [steps, directions, batch, hidden], with zeros past a sequence's length, where the reverse direction starts.
    batch_first moves the batch to the front of x, the states and out.
  args: >
    (Tensor x, Tensor weight_ih, Tensor weight_hh, Tensor bias, Tensor sequence_lens, Tensor initial_h,
    str direction = "forward", bool batch_first = false, str activation = "tanh")
  let: {gates: 1}
  draw:
    activation: [tanh, relu]
  singular: recurrent.is_at_a_corner
  calls:
    aten: rnn_tanh.input | rnn_relu.input via recurrent_layer("rnn_" + activation, x, weight_ih, weight_hh, bias,
      sequence_lens, [initial_h], direction, batch_first)
    aten_backward: [select_backward.default, slice_backward.default, tanh_backward.default, threshold_backward.default]
    onnx: RNN via recurrent_layer("RNN", x, weight_ih, weight_hh, bias, sequence_lens, initial_h,
      direction=direction, layout=batch_first, activation=activation)
    paddle: via recurrent_layer("rnn_" + activation, x, weight_ih, weight_hh, bias, sequence_lens, [initial_h], direction,
      batch_first)
