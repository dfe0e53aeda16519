# What families of ops share. Users' specs are `like` these too, so a change here changes their ops.

- template: tensor_op
  output: Tensor(out)
  dtypes: [float]
  reference: <family>.<op>
  backward: <op>_grad

- template: unary
  like: tensor_op
  args: (Tensor x)
  elementwise: true
  shape: x
  lod: x
  legacy_names: {x: X, out: Out}

- template: unary_function
  like: unary
  accuracy: function
  # A function may be two steps and a constant, as log(x) * log2(e) is.
  stored: 2 * abs(out)
  gradient_stored: 0
  inplace: (x -> out)

# On a cut the sign of the zero chooses the side, and infinite parts are as in C99 and the Array API.
- template: complex_function
  like: unary_function
  dtypes: [float, complex]
  on_request: [complex]

- template: periodic_function
  like: unary_function
  # Past this the period is shorter than any step of a numerical derivative.
  singular: abs(x) > 2 ** (20 if order == 1 else 10)

- template: rounding
  like: unary_function
  accuracy: exact
  # At a jump, or where jumps lie closer together than the steps of a numerical derivative.
  singular: x == floor(x) or abs(x) > 2 ** (16 if order == 1 else 10)

- template: gated_activation
  like: unary
  accuracy:
    # Where exp(x) underflows the result is lost with it, though x times it may be a normal number.
    scale: abs(out) * (1 / eps if exp(x) < smallest_normal else 1 - min(x, 0))
    underflows: true
  # The gate, and one step towards it.
  stored: 2 * abs(out)
  # A saved gate, which x multiplies until it rounds to 1.
  gradient_stored: min(abs(x) * exp(min(x, 0)), precision)
  # The op is defined as a product, and this one is infinity times zero.
  unjudged: x == -inf
  gradient_floor: activation.gated_gradient_floor

- template: sigmoid_gated
  like: gated_activation
  dtypes: [float, complex]
  on_request: [complex]
  reference: activation.silu
  precise: precise_activation.silu
  accuracy: {scale: activation.silu_scale}
  # The op is defined as a product. No standard defines a complex one with an infinite part.
  unjudged: not isfinite(x) if is_complex(x) else x == -inf
  # Past this the period is shorter than any step of a numerical derivative.
  singular: abs(imag(x)) > 2 ** (20 if order == 1 else 10)

- template: predicate
  like: unary
  dtypes: [float, complex]
  out_dtype: bool
  accuracy: exact
  lod: null
  backward: null

- template: binary
  like: tensor_op
  args: (Tensor x, Tensor y)
  elementwise: true
  shape: broadcast(x, y)

- template: binary_arithmetic
  like: binary
  args: (Tensor x, Tensor y, int axis = -1)
  dtypes: [float, int, complex]
  shape: broadcast(x, y, axis)
  lod: x
  accuracy: arithmetic
  gradient_stored: 0
  inplace: (x -> out)
  legacy_names: {x: X, y: Y, out: Out}
  extra: >
    (bool use_mkldnn = false, str mkldnn_data_type = "float32", bool use_quantizer = false,
    float Scale_x = 1.0f, float Scale_y = 1.0f, float Scale_out = 1.0f)
  kernels: {<op>_raw: axis != -1}

- template: extremum
  like: binary_arithmetic
  dtypes: [float, int]
  accuracy: exact
  inplace: null
  kinks: x == y

- template: comparison
  like: binary
  dtypes: [bool, int, float]
  out_dtype: bool
  accuracy: exact
  backward: null
  legacy_names: {x: X, y: Y, out: Out}

- template: bitwise
  like: comparison
  dtypes: [bool, int]
  out_dtype: null
  inplace: (x -> out)

- template: variadic
  like: tensor_op
  args: (Tensor[] x)
  inputs:
    x: "[*broadcastable(dims)]"
  shape: broadcast(*x)
  reference: pointwise.<op>

- template: movement
  like: tensor_op
  dtypes: [all]
  accuracy: copy
  legacy_names: {x: X, out: Out}

- template: along_axis
  like: tensor_op
  args: (Tensor x, int axis = -1)
  draw: {axis: axis_of(x)}
  requires: in_rank(x, axis)
  # A 0-d tensor has no axis to name.
  unspecified: rank(x) == 0
  shape: x

- template: ordering
  like: along_axis
  dtypes: [float, int]
  accuracy: exact
  verify: <family>.verify_<op>
  kinks: ties(x)

- template: scan
  like: tensor_op
  draw: {axis: -1 if flatten else axis_of(x)}
  requires: flatten or in_rank(x, axis)
  # A 0-d tensor has no axis to name, and a flat one has only one.
  unspecified: ["rank(x) == 0 and not flatten", "flatten and axis != -1"]
  shape: "[numel(x)] if flatten else x"
  legacy_names: {x: X, out: Out}

- template: index_of_extreme
  like: scan
  args: (Tensor x, int axis = -1, bool keepdim = false, bool flatten = false)
  dtypes: [float, int]
  requires: ["flatten or in_rank(x, axis)", "(numel(x) if flatten else x[axis]) > 0"]
  shape: reduce(x, [] if flatten else axis, keepdim)
  out_dtype: int64
  accuracy: exact
  # Ties have several right indices, so `verify` judges it.
  unjudged: true
  verify: <family>.verify_<op>
  backward: null
  legacy_names: {keepdim: keepdims}

- template: reduction
  like: tensor_op
  args: (Tensor x, int64_t[] axis = {}, bool keepdim = false)
  let: {count: "numel(lengths(x, axis) or x)"}
  draw: {axis: "distinct_axes(x, 0)"}
  requires: ["in_rank(x, axis)", "distinct(x, axis)"]
  # A 0-d tensor has no axis to name.
  unspecified: rank(x) == 0 and len(axis) > 0
  shape: reduce(x, axis, keepdim)

- template: fourier_transform
  like: tensor_op
  dtypes: [complex]
  draw:
    axes: distinct_axes(x)
    normalization: [backward, ortho, forward]
  requires: ["in_rank(x, axes)", "distinct(x, axes)"]
  accuracy: {model: fft, axes: axes}
  legacy_names: {x: X, out: Out}

- template: contraction
  like: tensor_op
  args: (Tensor x, Tensor y)
  dtypes: [float, int32, int64, complex]
  accuracy: {model: sum}
  stored: 0
  gradient_stored: 0
  legacy_names: {x: X, y: Y, out: Out}

- template: convolution
  like: tensor_op
  reference: windows.convolve
  accuracy: {model: sum, length: "numel(filter[1:])"}
  stored: 0
  gradient_stored: 0
  # Padding may be skipped, or multiplied.
  unjudged: any(paddings) and not all(isfinite(filter))
  legacy_names: {input: Input, filter: Filter, out: Output}

- template: pooling_2d
  like: tensor_op
  let:
    spare: "[x[i + 2] + 2 * paddings[i] - kernel_size[i] for i in range(2)]"
    steps: "[(spare[i] + (strides[i] - 1 if ceil_mode else 0)) // strides[i] for i in range(2)]"
  inputs:
    x: >
      [short(1, 2) if width else 0, channels if width < 17 else min(channels, 2),
      max(kernel_size[0] - 2 * paddings[0], 1) + short(0, 3),
      max(kernel_size[1] - 2 * paddings[1], 1) + max(width - 1, 0)]
  draw:
    kernel_size: "[one_of(1, 2, 2, 3, 3, 4) for i in range(2)]"
    strides: "[one_of(1, 2, 2, 3) for i in range(2)]"
    paddings: "[between(0, length // 2) for length in kernel_size]"
  requires: ["rank(x) == 4", "min(kernel_size) > 0 and min(strides) > 0", "spare[0] >= 0 and spare[1] >= 0"]
  unspecified:
    # Frameworks give meanings of their own to these, and a window of padding alone has no value.
    - rank(x) == 3 or 0 in x[1:]
    - len(kernel_size) != 2 or len(strides) != 2 or len(paddings) != 2
    - any(paddings[i] < 0 or paddings[i] > max(kernel_size[i] // 2, 0) for i in range(2))
    # torch's documented formula has one window here, although it is larger than the padded input.
    - ceil_mode and min(strides) > 0 and any(spare[i] < 0 <= steps[i] for i in range(2))
    # The last window would hold no element. Paddle keeps it; torch and ONNX drop it.
    - ceil_mode and min(strides) > 0 and any(steps[i] * strides[i] >= x[i + 2] + paddings[i] for i in range(2))
  shape: "[x[0], x[1], steps[0] + 1, steps[1] + 1]"
  legacy_names: {x: X, kernel_size: ksize, out: Out}

# A spec gives three lets: `count`, the elements behind each statistic, and the indices `by_statistic` and
# `by_channel`, which spread a statistic and a parameter over x.
- template: normalization
  like: tensor_op
  output: Tensor(out), Tensor(mean), Tensor(variance)
  optional: weight, bias
  intermediate: mean, variance
  draw: {epsilon: [1e-5, 1e-6, 0.01]}
  out_dtype:
    mean: float64 if x == float64 else float32
    variance: float64 if x == float64 else float32
  accuracy:
    out:
      scale: norm.normalised_scale
      length: count
      intermediates: [norm.sum_of_squares, norm.folded_terms]
    mean:
      scale: abs(mean) + sqrt(variance) + smallest_normal
      length: count
      intermediates: count * (abs(mean) + sqrt(variance))
    variance:
      scale: variance + abs(mean) * sqrt(variance) + mean ** 2 * eps * (1 + count / 2) + smallest_normal / eps
      length: count
      intermediates: 4 * count * (variance + (4 * eps * mean) ** 2)
  stored: {out: stored.normalised}
  gradient_stored: {x: stored.normalised_x_grad, weight: stored.normalised_weight_grad, bias: 0}
  unjudged:
    # Where x is at the mean, a rounding decides between NaN and either infinity.
    out: weight is not none and isinf(weight[by_channel])
    # A running mean that has met an infinity turns to NaN.
    mean: isnan(variance)
