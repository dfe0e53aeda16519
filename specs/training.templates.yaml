# Optimisers' ops on lists, losses and recurrent layers.

# One op on each member of a list.
- template: foreach
  like: tensor_op
  output: Tensor[](out)
  memberwise: true
  inputs:
    x: one_of([*dims], [*dims], [length()], [short(1, 3), length()])
  shape: x
  gradient_stored: 0
  inplace: (x -> out)

# The second operand is a list y, one 0-d tensor `other`, or `scalars`: one number for all members, or one for each.
- template: foreach_binary
  like: foreach
  args: (Tensor[] x, Tensor[] y, Tensor other, Scalar[] scalars = {})
  optional: y, other
  inputs:
    y: one_of(x, none)
    other: none if y else one_of([], none)
  draw:
    scalars: "[] if y or other is not none else [one_of(0.1, -2.5, 0.999, 3, 1e-8) for one in one_of(x, x[:1])]"
  requires: ["not y or y == x", "other is none or rank(other) == 0", "len(scalars) in [0, 1, len(x)]"]
  # A framework that loops over the members broadcasts them.
  unspecified: ["(len(y) > 0) + (other is not none) + (len(scalars) > 0) != 1", "len(y) == len(x) and y != x"]

- template: foreach_ternary
  like: foreach
  args: (Tensor[] x, Tensor[] y, Tensor[] z, Scalar[] scalars = {1})
  inputs: {y: x, z: x}
  draw:
    scalars: "[one_of(0.001, -2.5, -0.1, 3, 0) for one in one_of(x, x[:1])]"
  requires: ["y == x and z == x", "len(scalars) in [1, len(x)]"]
  # A framework that loops over the members broadcasts them.
  unspecified: len(y) == len(z) == len(x) and (y != x or z != x)

# A loss for each element of input and label, which `reduction` then averages or adds up.
- template: pointwise_loss
  like: tensor_op
  args: (Tensor input, Tensor label, str reduction = "mean")
  let:
    count: 1 if reduction == "none" else numel(input)
  draw:
    reduction: [none, none, mean, sum]
  # Python APIs broadcast other shapes, with a warning or without. The mean of no elements has no value.
  unspecified: ["input != label", "reduction == 'mean' and count == 0"]
  shape: input if reduction == "none" else []
  accuracy:
    scale: abs(out) + smallest_normal
    length: count
    # A mean's sum may overflow before it is divided.
    intermediates: loss.sum_of_a_mean
  gradient_stored: 0

# A spec gives the let `gates`. Shapes and the order of the gates are ONNX's.
- template: recurrent_layer
  like: tensor_op
  output: Tensor(out), Tensor(last_h)
  optional: bias, sequence_lens, initial_h
  let:
    directions: 2 if direction == "bidirectional" else 1
    steps: x[1] if batch_first else x[0]
    batch: x[0] if batch_first else x[1]
    hidden: weight_hh[2]
    state: "[batch, directions, hidden] if batch_first else [directions, batch, hidden]"
  inputs:
    # Autograd through the steps takes time and memory that grow with their square.
    x: swap([min(short(1, 4), 600), rows, features], 0, 1 if batch_first else 0)
    weight_ih: "[directions, gates * short(1, 5), x[2]]"
    weight_hh: "[directions, weight_ih[1], weight_ih[1] // gates]"
    bias: "[directions, 2 * weight_ih[1]]"
    sequence_lens: {shape: "one_of([batch], none)", dtypes: [int32], range: [1, steps]}
    initial_h: state
  draw:
    direction: [forward, forward, reverse, bidirectional]
  requires:
    - rank(x) == 3 and rank(weight_hh) == 3
    - weight_ih == [directions, gates * hidden, x[2]]
    - weight_hh == [directions, gates * hidden, hidden]
    - bias is none or bias == [directions, 2 * gates * hidden]
    - sequence_lens is none or sequence_lens == [batch]
    - initial_h is none or initial_h == state
  # No step has no last state, and frameworks refuse a layer without features. Two axes are one sequence in torch.
  unspecified: ["0 in x or 0 in weight_hh", "rank(x) == 2"]
  shape:
    out: "[batch, steps, directions, hidden] if batch_first else [steps, directions, batch, hidden]"
    last_h: state
  accuracy:
    out: {scale: recurrent.out_scale, intermediates: recurrent.largest_sum}
    last_h: {scale: recurrent.last_h_scale, intermediates: recurrent.largest_sum}
  stored: {out: recurrent.out_stored, last_h: recurrent.last_h_stored}
  # An infinity meets a state of zero, or a gate that is rounded to zero. A NaN may be skipped with such a state.
  unjudged: recurrent.is_not_finite
  cancelling_terms:
    x: recurrent.x_terms
    weight_ih: recurrent.weight_ih_terms
    weight_hh: recurrent.shared_terms
    bias: recurrent.shared_terms
    initial_h: recurrent.state_terms
