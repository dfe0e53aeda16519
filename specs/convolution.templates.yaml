# What convolutions share. A spec gives the let `n`, the number of axes after the batch and the channels.

- template: convolution_nd
  like: convolution
  dtypes: [float, int, complex]
  on_request: [int, complex]
  optional: bias
  let:
    ends: end_paddings or paddings
    reach: "[dilations[i] * (filter[i + 2] - 1) + 1 for i in range(n)]"
    least: "[max(reach[i] - paddings[i] - ends[i], 1) for i in range(n)]"
  inputs:
    input: >
      [short(1, 2) if width else 0, groups * filter[1], *[least[i] + short(0, 5 - n) for i in range(n - 1)],
      least[-1] + max(width - 1, 0)]
    filter: >
      [groups * (outs if width * ins < 100 else min(outs, 2)), ins,
      *[short(1, [7, 3, 2][n - 1]) for i in range(n - 1)], short(1, 7 if n == 1 else 3)]
    bias: "[filter[0]]"
  draw:
    strides: "[one_of(1, 1, 2, 3) for i in range(n)]"
    paddings: "[one_of(0, 0, 1, 1, 2) for i in range(n)]"
    dilations: "[one_of(1, 1, 1, 2) for i in range(n)]"
    groups: one_of(1, 1, 2, 3 if n < 3 else 2)
    end_paddings: "one_of([], [], [between(0, 2) for i in range(n)])"
  requires:
    - rank(input) == n + 2 and rank(filter) == n + 2
    - min(strides) > 0 and min(dilations) > 0
    - groups > 0 and filter[0] % groups == 0
    - input[1] == groups * filter[1]
    - all(input[i + 2] + paddings[i] + ends[i] >= reach[i] for i in range(n))
    - bias is none or bias == [filter[0]]
  # Frameworks give meanings of their own to an input with no batch, to other lists and to negative padding.
  unspecified:
    - rank(input) == n + 1
    - len(strides) != n or len(paddings) != n or len(ends) != n or len(dilations) != n or min(paddings + ends) < 0
    - 0 in filter or 0 in input[1:]
  shape: >
    [input[0], filter[0], *[(input[i + 2] + paddings[i] + ends[i] - reach[i]) // strides[i] + 1 for i in range(n)]]
  stored: windows.before_bias
  unjudged: any(paddings + ends) and not all(isfinite(filter))
  legacy_names: {bias: Bias}
  calls:
    aten_backward: [convolution_backward.default, select_backward.default]
    onnx: Conv via convolve(input, filter, bias, strides, paddings, dilations, groups, end_paddings)
    paddle:
      - nn.functional.<op>(input, filter, bias, strides, paddings, dilations, groups)
      - nn.functional.<op> via convolve(input, filter, bias, strides, paddings, dilations, groups, end_paddings)
    jax: lax.conv_general_dilated via convolve(input, filter, bias, strides, paddings, dilations, groups, end_paddings)

- template: transposed_convolution
  like: tensor_op
  optional: bias
  reference: windows.convolve_transposed
  let:
    ends: end_paddings or paddings
    # The length of the output for one element of x.
    single: "[dilations[i] * (filter[i + 2] - 1) + 1 + output_padding[i] - paddings[i] - ends[i] for i in range(n)]"
    least: "[1 + max(strides[i] - single[i], 0) // strides[i] for i in range(n)]"
    sizes: "[(x[i + 2] - 1) * strides[i] + single[i] for i in range(n)]"
  inputs:
    x: >
      [short(1, 2) if width else 0, filter[0], *[least[i] + short(0, 4 - n) for i in range(n - 1)],
      least[-1] + max(width - 1, 0)]
    filter: >
      [groups * ins, outs if width * ins < 100 else min(outs, 2),
      *[short(1, [8, 4, 2][n - 1]) for i in range(n - 1)], short(1, [8, 4, 3][n - 1])]
    bias: "[groups * filter[1]]"
  draw:
    strides: "[one_of(1, 2, 2, 3) for i in range(n)]"
    paddings: "[one_of(0, 0, 1, 1, 2) for i in range(n)]"
    output_padding: "[between(0, one_of(strides[i], strides[i], dilations[i]) - 1) for i in range(n)]"
    dilations: "[one_of(1, 1, 1, 2) for i in range(n)]"
    groups: one_of(1, 1, 2, 3 if n < 3 else 2)
    end_paddings: "one_of([], [], [between(0, 2) for i in range(n)])"
  requires:
    - rank(x) == n + 2 and rank(filter) == n + 2
    - min(strides) > 0 and min(dilations) > 0
    - groups > 0 and filter[0] % groups == 0
    - x[1] == filter[0]
    - all(0 <= output_padding[i] < max(strides[i], dilations[i]) for i in range(n))
    - min(sizes) > 0
    - bias is none or bias == [groups * filter[1]]
  # Frameworks give meanings of their own to an input with no batch, to other lists and to negative padding.
  unspecified:
    - rank(x) == n + 1
    - any(len(one) != n for one in [strides, paddings, ends, output_padding, dilations]) or min(paddings + ends) < 0
    - 0 in filter or 0 in x[1:] or 0 in sizes
  shape: "[x[0], groups * filter[1], *sizes]"
  accuracy: {model: sum, length: "filter[0] // groups * numel(filter[2:])"}
  stored: windows.before_bias
  gradient_stored: 0
  # The zeros between and around the elements of x may be skipped, or multiplied.
  unjudged: not all(isfinite(filter))
  legacy_names: {x: Input, filter: Filter, bias: Bias, out: Output}
  calls:
    aten_backward: convolution_backward.default
    onnx: >
      ConvTranspose via convolve_transposed(x, filter, bias, strides, paddings, output_padding, groups, dilations,
      end_paddings)
    paddle: >
      nn.functional.<op> via convolve_transposed(x, filter, bias, strides, paddings, output_padding, groups, dilations,
      end_paddings)
    jax: >
      lax.conv_general_dilated via convolve_transposed(x, filter, bias, strides, paddings, output_padding, groups,
      dilations, end_paddings)
