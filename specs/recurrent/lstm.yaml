- op: lstm
  like: recurrent_layer
  doc: >
    One layer of long short-term memory, with the shapes of rnn. The rows of the weights are the input, output and
    forget gates i, o and f, and the candidate g. c becomes f * c + i * g, and h becomes o * tanh(c). peepholes, in the
    order i, o, f, times c is added to the gates before their sigmoid; o sees the new c.
  args: >
    (Tensor x, Tensor weight_ih, Tensor weight_hh, Tensor bias, Tensor sequence_lens, Tensor initial_h,
    Tensor initial_c, Tensor peepholes, str direction = "forward", bool batch_first = false)
  output: Tensor(out), Tensor(last_h), Tensor(last_c)
  optional: bias, sequence_lens, initial_h, initial_c, peepholes
  let: {gates: 4}
  inputs:
    initial_c: state
    peepholes: one_of([directions, 3 * hidden], none)
  requires:
    - rank(x) == 3 and rank(weight_hh) == 3
    - weight_ih == [directions, 4 * hidden, x[2]]
    - weight_hh == [directions, 4 * hidden, hidden]
    - bias is none or bias == [directions, 8 * hidden]
    - sequence_lens is none or sequence_lens == [batch]
    - initial_h is none or initial_h == state
    - initial_c is none or initial_c == state
    - peepholes is none or peepholes == [directions, 3 * hidden]
  shape: {last_c: state}
  accuracy:
    last_c: {scale: recurrent.last_c_scale, intermediates: recurrent.largest_sum}
  stored: {last_c: recurrent.last_c_stored}
  cancelling_terms: {initial_c: recurrent.state_terms, peepholes: recurrent.shared_terms}
  calls:
    aten: lstm.input via recurrent_layer("lstm", x, weight_ih, weight_hh, bias, sequence_lens, [initial_h, initial_c],
      direction, batch_first)
    aten_backward: [mkldnn_rnn_layer_backward.default, select_backward.default, sigmoid_backward.default,
                    slice_backward.default, tanh_backward.default]
    onnx: LSTM via recurrent_layer("LSTM", x, weight_ih, weight_hh, bias, sequence_lens, initial_h,
      initial_c, peepholes, direction=direction, layout=batch_first)
    paddle: via recurrent_layer("lstm", x, weight_ih, weight_hh, bias, sequence_lens, [initial_h, initial_c], direction,
      batch_first)
