# The specs that were bundled, as a user who copied them has them.
- op: elu
  doc: x where it is positive, else alpha * (exp(x) - 1).
  args: (Tensor x, float alpha = 1)
  output: Tensor(out)
  dtypes: [float]
  elementwise: true
  draw:
    alpha: [1, 0.1, 0.5, 2, 0]
  shape: x
  lod: x
  reference: activation.elu
  precise: precise_activation.elu
  accuracy: function
  inplace: (x -> out)
  backward: elu_grad
  kinks: x == 0
  singular: order == 2 and x == 0
  gradient_floor: abs(alpha) if x <= 0 else 0
  legacy_names: {x: X, out: Out}
- op: gelu
  doc: x times the normal distribution function at x, or with `approximate` that function's tanh form.
  args: (Tensor x, bool approximate = false)
  output: Tensor(out)
  dtypes: [float]
  elementwise: true
  shape: x
  lod: x
  reference: activation.gelu
  precise: precise_activation.gelu
  accuracy:
    model: formula
    scale: min(abs(x), 10)
    intermediates: ["max(2 * x, 0)"]
    underflows: true
  unjudged: x == -inf
  backward: gelu_grad
  gradient_floor: 1 + (abs(x) + abs(x) ** 3 / 8) ** order / 2 if approximate and abs(x) < 8 else 1
  legacy_names: {x: X, out: Out}
- op: hardsigmoid
  doc: slope * x + offset, held between 0 and 1; NaN for NaN.
  aliases: [hard_sigmoid]
  args: (Tensor x, Scalar slope = 1.0 / 6, Scalar offset = 0.5)
  output: Tensor(out)
  dtypes: [float]
  elementwise: true
  draw:
    slope: [0.2, 0.25, 1]
    offset: [0.5, 0, 0.75]
  unspecified: slope <= 0
  shape: x
  lod: x
  reference: activation.hardsigmoid
  precise: precise_activation.hardsigmoid
  accuracy:
    model: formula
    scale: abs(slope * x) + abs(offset) if -4 * eps < slope * x + offset < 1 + 4 * eps else 0
  backward: hardsigmoid_grad
  kinks: [x == -offset / slope, x == (1 - offset) / slope]
  singular: 0 < abs(slope * x + offset - 1) < eps or 0 < abs(slope * x) < smallest_normal and offset == 0
  legacy_names: {x: X, out: Out}
- op: hardswish
  doc: x * relu6(x + 3) / 6.
  aliases: [hard_swish]
  args: (Tensor x)
  output: Tensor(out)
  dtypes: [float]
  elementwise: true
  shape: x
  lod: x
  reference: activation.hardswish
  precise: precise_activation.hardswish
  accuracy:
    model: formula
    scale: abs(x) if abs(x) <= 3 else 0
    intermediates: ["max(6 * x, 0)"]
  unjudged: x == -inf
  backward: hardswish_grad
  kinks: [x == -3, x == 3]
  legacy_names: {x: X, out: Out}
- op: hardtanh
  doc: x, held between min and max; NaN for NaN.
  aliases: [brelu]
  args: (Tensor x, float min = -1, float max = 1)
  output: Tensor(out)
  dtypes: [float]
  elementwise: true
  draw:
    min: [-1, 0, -2.5, -0.125]
    max: [1, 6, 0.5, 24]
  unspecified: not min < max
  shape: x
  lod: x
  reference: activation.hardtanh
  precise: precise_activation.hardtanh
  accuracy: exact
  inplace: (x -> out)
  backward: hardtanh_grad
  kinks: [x == min, x == max]
  legacy_names: {x: X, out: Out}
- op: leaky_relu
  doc: x where it is positive, else negative_slope * x.
  args: (Tensor x, Scalar negative_slope = 0.01)
  output: Tensor(out)
  dtypes: [float]
  elementwise: true
  draw:
    negative_slope: [0.01, 0.2, 0, 1, 2.5, -0.5]
  shape: x
  lod: x
  reference: activation.leaky_relu
  precise: precise_activation.leaky_relu
  accuracy: arithmetic
  unjudged: negative_slope == 0 and x == -inf
  inplace: (x -> out)
  backward: leaky_relu_grad
  kinks: x == 0
  legacy_names: {x: X, out: Out}
- op: log_softmax
  doc: x less the logarithm of the sum of exp(x) along an axis.
  args: (Tensor x, int axis = -1)
  output: Tensor(out)
  dtypes: [float]
  draw: {axis: axis_of(x)}
  requires: in_rank(x, axis)
  unspecified: rank(x) == 0
  may_refuse: x[axis] == 0
  shape: x
  reference: activation.log_softmax
  accuracy:
    model: formula
    scale: 1 + abs(out)
    length: x[axis]
  unjudged: isinf(amax(x, axis))
  backward: log_softmax_grad
  legacy_names: {x: X, out: Out}
- op: logsigmoid
  doc: log(sigmoid(x)).
  aliases: [log_sigmoid]
  args: (Tensor x)
  output: Tensor(out)
  dtypes: [float]
  elementwise: true
  shape: x
  lod: x
  reference: activation.logsigmoid
  precise: precise_activation.logsigmoid
  accuracy:
    model: formula
    scale: abs(out) * max(x, 0)
    underflows: true
  backward: logsigmoid_grad
  gradient_floor: 1 + min(abs(out), exp(-abs(x)) / eps)
  legacy_names: {x: X, out: Out}
- op: mish
  doc: x * tanh(softplus(x)).
  args: (Tensor x)
  output: Tensor(out)
  dtypes: [float]
  elementwise: true
  shape: x
  lod: x
  reference: activation.mish
  precise: precise_activation.mish
  accuracy:
    model: formula
    scale: abs(out) * (1 / eps if exp(x) < smallest_normal else 1 - min(x, 0))
    underflows: true
  unjudged: x == -inf
  backward: mish_grad
  gradient_floor: >
    1 + min(x, precision) if x > -2
    else abs(out) * (1 / eps if exp(x) < smallest_normal else 1)
  legacy_names: {x: X, out: Out}
- op: relu
  doc: The larger of x and 0; NaN for NaN.
  args: (Tensor x)
  output: Tensor(out)
  dtypes: [float]
  elementwise: true
  shape: x
  lod: x
  reference: activation.relu
  precise: precise_activation.relu
  accuracy: exact
  inplace: (x -> out)
  backward: relu_grad
  kinks: x == 0
  legacy_names: {x: X, out: Out}
- op: relu6
  doc: x, held between 0 and 6; NaN for NaN.
  args: (Tensor x)
  output: Tensor(out)
  dtypes: [float]
  elementwise: true
  shape: x
  lod: x
  reference: activation.relu6
  precise: precise_activation.relu6
  accuracy: exact
  backward: relu6_grad
  kinks: [x == 0, x == 6]
  legacy_names: {x: X, out: Out}
- op: selu
  doc: scale * elu(x, alpha).
  args: (Tensor x, Scalar scale = 1.0507009873554805, Scalar alpha = 1.6732632423543772)
  output: Tensor(out)
  dtypes: [float]
  elementwise: true
  draw:
    scale: [1.0507009873554805, 1.5, 2]
    alpha: [1.6732632423543772, 0.5, 3]
  shape: x
  lod: x
  reference: activation.selu
  precise: precise_activation.selu
  accuracy: function
  backward: selu_grad
  kinks: x == 0
  singular: order == 2 and x == 0
  gradient_floor: abs(scale * alpha) if x <= 0 else 0
  legacy_names: {x: X, out: Out}
- op: sigmoid
  doc: 1 / (1 + exp(-x)).
  args: (Tensor x)
  output: Tensor(out)
  dtypes: [float]
  elementwise: true
  shape: x
  lod: x
  reference: activation.sigmoid
  precise: precise_activation.sigmoid
  accuracy:
    model: formula
    scale: abs(x) * out * (1 - out)
    underflows: true
  inplace: (x -> out)
  backward: sigmoid_grad
  gradient_floor: out / eps if out < smallest_normal else out
  legacy_names: {x: X, out: Out}
- op: silu
  doc: x * sigmoid(x).
  args: (Tensor x)
  output: Tensor(out)
  dtypes: [float]
  elementwise: true
  shape: x
  lod: x
  reference: activation.silu
  precise: precise_activation.silu
  accuracy:
    model: formula
    scale: abs(out) * (1 / eps if exp(x) < smallest_normal else 1 - min(x, 0))
    underflows: true
  unjudged: x == -inf
  backward: silu_grad
  gradient_floor: >
    1 + min(x, precision) if x > -2
    else abs(out) * (1 / eps if exp(x) < smallest_normal else 1)
  legacy_names: {x: X, out: Out}
- op: softmax
  doc: exp(x) over its sum along an axis.
  args: (Tensor x, int axis = -1)
  output: Tensor(out)
  dtypes: [float]
  draw: {axis: axis_of(x)}
  requires: in_rank(x, axis)
  unspecified: rank(x) == 0
  may_refuse: x[axis] == 0
  shape: x
  lod: x
  reference: activation.softmax
  accuracy:
    model: formula
    scale: out * (1 + abs(x - amax(x, axis))) if out > 0 else 0
    length: x[axis]
    underflows: true
  unjudged: isinf(amax(x, axis))
  backward: softmax_grad
  legacy_names: {x: X, out: Out}
  extra: (str data_format = "AnyLayout", bool use_cudnn = false, bool use_mkldnn = false, bool is_test = false)
- op: softplus
  doc: log(1 + exp(beta * x)) / beta, and x where beta * x is above the threshold.
  args: (Tensor x, float beta = 1, float threshold = 20)
  output: Tensor(out)
  dtypes: [float]
  elementwise: true
  draw:
    beta: [1, 2, 0.5, 1.7, 10]
    threshold: [20, 15, 5, 1]
  unspecified: beta <= 0
  shape: x
  lod: x
  reference: activation.softplus
  precise: precise_activation.softplus
  accuracy:
    model: formula
    scale: >
      exp(-beta * x) / (beta * eps) if beta * x > 20
      else out * (1 / eps if exp(beta * x) < smallest_normal else 1 - min(beta * x, 0))
    underflows: true
  unjudged: abs(beta * x - threshold) <= eps * abs(threshold)
  backward: softplus_grad
  gradient_floor: >
    beta ** (order - 1) * (1 + min(inf if beta * x > 20 else beta * out, exp(-abs(beta * x)) / eps))
  legacy_names: {x: X, out: Out}
- op: softshrink
  doc: x moved towards 0 by the threshold, and 0 within it; NaN for NaN.
  args: (Tensor x, float threshold = 0.5)
  output: Tensor(out)
  dtypes: [float]
  elementwise: true
  draw:
    threshold: [0.5, 0, 0.1, 1, 3]
  requires: threshold >= 0
  shape: x
  lod: x
  reference: activation.softshrink
  precise: precise_activation.softshrink
  accuracy:
    model: formula
    scale: threshold if bits == 16 and abs(x) > threshold * (1 - eps) else 0
  backward: softshrink_grad
  kinks: [x == threshold, x == -threshold]
  singular: threshold == 0 and x == 0
  legacy_names: {x: X, out: Out}
- op: softsign
  doc: x / (1 + abs(x)).
  args: (Tensor x)
  output: Tensor(out)
  dtypes: [float]
  elementwise: true
  shape: x
  lod: x
  reference: activation.softsign
  precise: precise_activation.softsign
  accuracy: function
  unjudged: isinf(x)
  backward: softsign_grad
  singular: order == 2 and x == 0
  gradient_floor: 1 / (1 + abs(x))
  legacy_names: {x: X, out: Out}
- op: stanh
  doc: scale_b * tanh(scale_a * x).
  args: (Tensor x, float scale_a = 0.67, float scale_b = 1.7159)
  output: Tensor(out)
  dtypes: [float]
  elementwise: true
  shape: x
  lod: x
  reference: activation.stanh
  precise: precise_activation.stanh
  accuracy:
    model: formula
    scale: abs(out) + abs(scale_b) * smallest_normal
  backward: stanh_grad
  gradient_floor: order * abs(scale_a) ** order * abs(scale_b)
  legacy_names: {x: X, out: Out}
- op: swish
  doc: x * sigmoid(x), as silu is. Paddle has a kernel for each.
  args: (Tensor x)
  output: Tensor(out)
  dtypes: [float]
  elementwise: true
  shape: x
  lod: x
  reference: activation.silu
  precise: precise_activation.silu
  accuracy:
    model: formula
    scale: abs(out) * (1 / eps if exp(x) < smallest_normal else 1 - min(x, 0))
    underflows: true
  unjudged: x == -inf
  backward: swish_grad
  gradient_floor: >
    1 + min(x, precision) if x > -2
    else abs(out) * (1 / eps if exp(x) < smallest_normal else 1)
  legacy_names: {x: X, out: Out}
- op: atan2
  doc: The angle of the point with ordinate x and abscissa y, from -pi to pi.
  aliases: [arctan2]
  args: (Tensor x, Tensor y)
  output: Tensor(out)
  dtypes: [float]
  elementwise: true
  shape: broadcast(x, y)
  reference: binary.atan2
  accuracy: function
  backward: atan2_grad
  singular:
    x: x == 0 and y <= 0
    y: x == 0 and y == 0
  legacy_names: {x: X1, y: X2, out: Out}
- op: clip
  doc: x, held between min and max; NaN for NaN. A bound that is left out holds nothing back.
  args: (Tensor x, Scalar min = -INFINITY, Scalar max = INFINITY)
  output: Tensor(out)
  dtypes: [float, int]
  on_request: [int]
  elementwise: true
  unspecified: not min <= max
  shape: x
  lod: x
  reference: binary.clip
  conventions: {finite-default-bounds: binary.clip_to_finite}
  accuracy: exact
  inplace: (x -> out)
  backward: clip_grad
  kinks: [x == min, x == max]
  singular: min == max and abs(x - min) <= eps * abs(min)
  legacy_names: {x: X, out: Out}
- op: copysign
  doc: The size of x with the sign of y, which may be that of a zero.
  args: (Tensor x, Tensor y)
  output: Tensor(out)
  dtypes: [float]
  elementwise: true
  shape: broadcast(x, y)
  reference: binary.copysign
  accuracy: copy
  unjudged: isnan(y)
  inplace: (x -> out)
  backward: copysign_grad
  kinks: x == 0
  singular: {y: y == 0}
- op: gammaincc
  doc: The regularised upper incomplete gamma function Q(x, y), of the parameter x and the lower limit y.
  args: (Tensor x, Tensor y)
  output: Tensor(out)
  dtypes: [float]
  elementwise: true
  inputs:
    x: {range: [0, inf]}
    y: {range: [0, inf]}
  shape: broadcast(x, y)
  reference: binary.gammaincc
  precise: precise.gammaincc
  accuracy:
    model: formula
    scale: min(out, 1 - out) * (x * abs(log(y)) + y + abs(lgamma(x))) + (y < x + 1)
    intermediates: ["x * log(x) if x > 1 else 0", "x * log(y) if y > 0 else 0"]
    underflows: true
  unjudged: x == 0 or isinf(x) and isinf(y)
  backward: gammaincc_grad
  singular:
    x: true
    y: y == 0 or x > 2 ** 16
  gradient_floor: >
    exp((x - 1) * log(y) - y - lgamma(x)) * ((x + 1) * abs(log(y)) + y + abs(lgamma(x)))
    * (1 + abs(x - 1) / y) ** (order - 1)
- op: heaviside
  doc: 0 where x is negative, 1 where it is positive, and y where it is 0.
  aliases: [elementwise_heaviside]
  args: (Tensor x, Tensor y)
  output: Tensor(out)
  dtypes: [float]
  elementwise: true
  shape: broadcast(x, y)
  reference: binary.heaviside
  accuracy: exact
  unjudged: isnan(x)
  backward: heaviside_grad
  singular: {x: x == 0}
  legacy_names: {x: X, y: Y, out: Out}
- op: hypot
  doc: sqrt(x ** 2 + y ** 2), with no overflow on the way; infinite if either is, even beside NaN.
  args: (Tensor x, Tensor y)
  output: Tensor(out)
  dtypes: [float]
  elementwise: true
  shape: broadcast(x, y)
  reference: binary.hypot
  accuracy: function
  inplace: (x -> out)
  backward: hypot_grad
  singular: x == 0 and y == 0
  gradient_floor: 0 if order == 1 else 1 / out
- op: ldexp
  doc: x * 2 ** y for an integer y, with no overflow on the way.
  args: (Tensor x, Tensor y)
  output: Tensor(out)
  dtypes: [float]
  elementwise: true
  inputs:
    y:
      dtypes: [int32]
      range: [-2200, 2200]
  shape: broadcast(x, y)
  reference: binary.ldexp
  accuracy: arithmetic
  backward: ldexp_grad
- op: logaddexp
  doc: log(exp(x) + exp(y)), with no overflow on the way.
  args: (Tensor x, Tensor y)
  output: Tensor(out)
  dtypes: [float]
  elementwise: true
  shape: broadcast(x, y)
  reference: binary.logaddexp
  accuracy:
    model: formula
    scale: abs(max(x, y)) + exp(-abs(x - y)) * (1 + min(abs(x - y), largest))
    underflows: true
  backward: logaddexp_grad
  gradient_floor: 1 + min(abs(out), exp(-abs(x - y)) / eps)
- op: nextafter
  doc: The next value of the dtype after x in the direction of y.
  args: (Tensor x, Tensor y)
  output: Tensor(out)
  dtypes: [float]
  elementwise: true
  shape: broadcast(x, y)
  reference: binary.nextafter
  accuracy: exact
- op: where
  doc: x where the condition holds, else y.
  args: (Tensor condition, Tensor x, Tensor y)
  output: Tensor(out)
  dtypes: [all]
  elementwise: true
  inputs:
    condition: {dtypes: [bool]}
  shape: broadcast(condition, x, y)
  reference: binary.where
  accuracy: copy
  backward: where_grad
  legacy_names: {condition: Condition, x: X, y: Y, out: Out}
- op: add
  doc: x + y.
  aliases: [elementwise_add]
  args: (Tensor x, Tensor y, int axis = -1)
  output: Tensor(out)
  dtypes: [float, int, complex]
  elementwise: true
  shape: broadcast(x, y, axis)
  lod: x
  reference: elementwise.add
  accuracy: {model: arithmetic, componentwise: true}
  inplace: (x -> out)
  backward: add_grad
  legacy_names: {x: X, y: Y, out: Out}
  extra: >
    (bool use_mkldnn = false, str mkldnn_data_type = "float32", bool use_quantizer = false,
    float Scale_x = 1.0f, float Scale_y = 1.0f, float Scale_out = 1.0f)
  kernels: {add_raw: axis != -1}
- op: divide
  doc: x / y.
  aliases: [elementwise_div]
  args: (Tensor x, Tensor y, int axis = -1)
  output: Tensor(out)
  dtypes: [float, complex]
  framework_dtypes: [int]
  elementwise: true
  shape: broadcast(x, y, axis)
  lod: x
  reference: elementwise.divide
  conventions: {truncating-divide: elementwise.truncating_divide}
  accuracy:
    model: arithmetic
    ulps: 4 if is_complex(x) else 2
  unjudged: >
    y == 0 if is_integer(x)
    else is_complex(x) and (max(abs(x), abs(y), abs(out)) > largest / 4
    or abs(y) < 4 / largest or 0 < abs(x) < 4 / largest)
  inplace: (x -> out)
  backward: divide_grad
  legacy_names: {x: X, y: Y, out: Out}
  extra: >
    (bool use_mkldnn = false, str mkldnn_data_type = "float32", bool use_quantizer = false,
    float Scale_x = 1.0f, float Scale_y = 1.0f, float Scale_out = 1.0f)
  kernels: {divide_raw: axis != -1}
- op: elementwise_fuse_scale
  doc: scale * op(x, y) + bias, which Paddle-Lite's elementwise ops compute when fuse_scale is set.
  args: (Tensor x, Tensor y, str op = "add", int axis = -1, float scale = 1, float bias = 0)
  output: Tensor(out)
  dtypes: [float]
  elementwise: true
  draw:
    op: [add, sub, mul, div, min, max]
  shape: broadcast(x, y, axis)
  lod: x
  reference: elementwise.fuse_scale
  accuracy:
    model: formula
    scale: abs(out - bias) + abs(bias) + abs(scale) * smallest_normal
    intermediates:
      - out - bias
      - x + y if op == "add" else x - y if op == "sub" else x * y if op == "mul" else x / y if op == "div" else 0
  legacy_names: {x: X, y: Y, out: Out}
- op: floor_divide
  doc: The largest whole number that is at most x / y.
  aliases: [elementwise_floordiv]
  args: (Tensor x, Tensor y, int axis = -1)
  output: Tensor(out)
  dtypes: [float, int]
  elementwise: true
  shape: broadcast(x, y, axis)
  lod: x
  reference: elementwise.floor_divide
  accuracy:
    model: arithmetic
    ulps: 0 if (representable(out) if bits == 16 else abs(out) < 2 ** (precision - 2)) else 2
  unjudged: is_integer(x) and y == 0
  inplace: (x -> out)
  legacy_names: {x: X, y: Y, out: Out}
  extra: >
    (bool use_mkldnn = false, str mkldnn_data_type = "float32", bool use_quantizer = false,
    float Scale_x = 1.0f, float Scale_y = 1.0f, float Scale_out = 1.0f)
  versions:
    - add: {Scale_y: 1.0}
  kernels: {floor_divide_raw: axis != -1}
- op: fmax
  doc: The larger of x and y; where one is NaN, the other.
  aliases: [elementwise_fmax]
  args: (Tensor x, Tensor y)
  output: Tensor(out)
  dtypes: [float, int]
  elementwise: true
  shape: broadcast(x, y)
  lod: x
  reference: elementwise.fmax
  accuracy: exact
  backward: fmax_grad
  kinks: x == y
  legacy_names: {x: X, y: Y, out: Out}
  extra: >
    (bool use_mkldnn = false, str mkldnn_data_type = "float32", bool use_quantizer = false,
    float Scale_x = 1.0f, float Scale_y = 1.0f, float Scale_out = 1.0f)
- op: fmin
  doc: The smaller of x and y; where one is NaN, the other.
  aliases: [elementwise_fmin]
  args: (Tensor x, Tensor y)
  output: Tensor(out)
  dtypes: [float, int]
  elementwise: true
  shape: broadcast(x, y)
  lod: x
  reference: elementwise.fmin
  accuracy: exact
  backward: fmin_grad
  kinks: x == y
  legacy_names: {x: X, y: Y, out: Out}
  extra: >
    (bool use_mkldnn = false, str mkldnn_data_type = "float32", bool use_quantizer = false,
    float Scale_x = 1.0f, float Scale_y = 1.0f, float Scale_out = 1.0f)
- op: lerp
  doc: x + weight * (y - x).
  args: (Tensor x, Tensor y, Tensor weight)
  output: Tensor(out)
  dtypes: [float]
  elementwise: true
  shape: broadcast(x, y, weight)
  lod: x
  reference: elementwise.lerp
  accuracy:
    model: formula
    scale: abs(x) + abs(weight) * (abs(x) + abs(y))
    intermediates: [y - x, weight * (y - x), (1 - weight) * (y - x), (1 - weight) * x, weight * y]
  unjudged: isinf(x) or isinf(y) or isinf(weight)
  inplace: (x -> out)
  backward: lerp_grad
  legacy_names: {x: X, y: Y, weight: Weight, out: Out}
- op: maximum
  doc: The larger of x and y; NaN if either is NaN.
  aliases: [elementwise_max]
  args: (Tensor x, Tensor y, int axis = -1)
  output: Tensor(out)
  dtypes: [float, int]
  elementwise: true
  shape: broadcast(x, y, axis)
  lod: x
  reference: elementwise.maximum
  accuracy: exact
  backward: maximum_grad
  kinks: x == y
  legacy_names: {x: X, y: Y, out: Out}
  extra: >
    (bool use_mkldnn = false, str mkldnn_data_type = "float32", bool use_quantizer = false,
    str x_data_format = "", str y_data_format = "",
    float Scale_x = 1.0f, float Scale_y = 1.0f, float Scale_out = 1.0f)
  versions:
    - add: {Scale_y: 1.0}
  kernels: {maximum_raw: axis != -1}
- op: minimum
  doc: The smaller of x and y; NaN if either is NaN.
  aliases: [elementwise_min]
  args: (Tensor x, Tensor y, int axis = -1)
  output: Tensor(out)
  dtypes: [float, int]
  elementwise: true
  shape: broadcast(x, y, axis)
  lod: x
  reference: elementwise.minimum
  accuracy: exact
  backward: minimum_grad
  kinks: x == y
  legacy_names: {x: X, y: Y, out: Out}
  extra: >
    (bool use_mkldnn = false, str mkldnn_data_type = "float32", bool use_quantizer = false,
    str x_data_format = "", str y_data_format = "",
    float Scale_x = 1.0f, float Scale_y = 1.0f, float Scale_out = 1.0f)
  versions:
    - add: {Scale_y: 1.0}
  kernels: {minimum_raw: axis != -1}
- op: minus
  doc: x - y for operands of one shape.
  args: (Tensor x, Tensor y)
  output: Tensor(out)
  dtypes: [float]
  elementwise: true
  requires: x == y
  shape: x
  lod: x
  reference: elementwise.subtract
  accuracy: arithmetic
  backward: minus_grad
  legacy_names: {x: X, y: Y, out: Out}
- op: multiply
  doc: x * y.
  aliases: [elementwise_mul]
  args: (Tensor x, Tensor y, int axis = -1)
  output: Tensor(out)
  dtypes: [float, int, complex]
  elementwise: true
  shape: broadcast(x, y, axis)
  lod: x
  reference: elementwise.multiply
  accuracy:
    model: arithmetic
    ulps: 4 if is_complex(x) else 2
    intermediates: abs(x) * abs(y) if is_complex(x) else 0
  unjudged: is_complex(x) and (isinf(x) or isinf(y))
  inplace: (x -> out)
  backward: multiply_grad
  legacy_names: {x: X, y: Y, out: Out}
  extra: >
    (bool use_mkldnn = false, str mkldnn_data_type = "float32", bool use_quantizer = false,
    float Scale_x = 1.0f, float Scale_y = 1.0f, float Scale_out = 1.0f)
  kernels: {multiply_raw: axis != -1}
- op: pow
  doc: x to the power y.
  aliases: [elementwise_pow]
  args: (Tensor x, Tensor y, int axis = -1)
  output: Tensor(out)
  dtypes: [float, int, complex]
  elementwise: true
  shape: broadcast(x, y, axis)
  lod: x
  reference: elementwise.pow
  registry_name: elementwise_pow
  accuracy:
    model: function
    scale: abs(out) * abs(y) * (1 + abs(log(x))) if is_complex(x) else 0
  unjudged: >
    y < 0 if is_integer(x)
    else (x == 0 or not isfinite(x) or not isfinite(y) or not abs(out) < largest
          or abs(x) > largest / 4
          or eps * abs(y) * (1 + abs(log(x))) > 2 ** -8) if is_complex(x)
    else x == -inf and y == 0.5
  inplace: (x -> out)
  backward: pow_grad
  singular:
    x: x == 0 and y == 0 and 'y' not in scalars
    y: x == 0 and y == 0 or not is_complex(x) and x < 0
  legacy_names: {x: X, y: Y, out: Out}
  extra: >
    (bool use_mkldnn = false, str mkldnn_data_type = "float32", bool use_quantizer = false,
    float Scale_x = 1.0f, float Scale_y = 1.0f, float Scale_out = 1.0f)
  versions:
    - add: {Scale_y: 1.0}
  kernels: {pow_raw: axis != -1}
- op: remainder
  doc: x - y * floor(x / y), which has the sign of y.
  aliases: [elementwise_mod]
  args: (Tensor x, Tensor y, int axis = -1)
  output: Tensor(out)
  dtypes: [float, int]
  elementwise: true
  shape: broadcast(x, y, axis)
  lod: x
  reference: elementwise.remainder
  conventions: {c-fmod: elementwise.fmod}
  accuracy: arithmetic
  unjudged: is_integer(x) and y == 0
  inplace: (x -> out)
  backward: remainder_grad
  singular: abs(x / y) > 2 ** (20 if order == 1 else 10) or abs(x / y) < smallest_normal
  legacy_names: {x: X, y: Y, out: Out}
  extra: >
    (bool use_mkldnn = false, str mkldnn_data_type = "float32", bool use_quantizer = false,
    float Scale_x = 1.0f, float Scale_y = 1.0f, float Scale_out = 1.0f)
  versions:
    - add: {Scale_y: 1.0}
  kernels: {remainder_raw: axis != -1}
- op: scale
  doc: scale * x + bias, or scale * (x + bias) without bias_after_scale.
  args: (Tensor x, Scalar scale = 1, Scalar bias = 0, bool bias_after_scale = true)
  output: Tensor(out)
  dtypes: [float, int, complex]
  elementwise: true
  shape: x
  lod: x
  reference: elementwise.scale
  accuracy:
    model: formula
    scale: abs(scale * x) + abs(bias if bias_after_scale else scale * bias)
    intermediates:
      - scale * x
      - 0 if bias_after_scale else x + bias
      - 0 if bias_after_scale else scale * bias
  unjudged: is_complex(x) and isinf(x)
  inplace: (x -> out)
  backward: scale_grad
  legacy_names: {x: X, out: Out}
  extra: (bool use_mkldnn = false)
- op: subtract
  doc: x - y.
  aliases: [elementwise_sub]
  args: (Tensor x, Tensor y, int axis = -1)
  output: Tensor(out)
  dtypes: [float, int, complex]
  elementwise: true
  shape: broadcast(x, y, axis)
  lod: x
  reference: elementwise.subtract
  accuracy: {model: arithmetic, componentwise: true}
  inplace: (x -> out)
  backward: subtract_grad
  legacy_names: {x: X, y: Y, out: Out}
  extra: >
    (bool use_mkldnn = false, str mkldnn_data_type = "float32", bool use_quantizer = false,
    float Scale_x = 1.0f, float Scale_y = 1.0f, float Scale_out = 1.0f)
  kernels: {subtract_raw: axis != -1}
- op: fft_c2c
  doc: The discrete Fourier transform of a complex tensor, or without forward its inverse.
  args: (Tensor x, int64_t[] axes, str normalization, bool forward)
  output: Tensor(out)
  dtypes: [complex]
  reference: fft.c2c
  accuracy: {model: fft, axes: axes}
  backward: fft_c2c_grad
  draw:
    axes: distinct_axes(x, 0)
    normalization: [backward, ortho, forward]
  requires: ["in_rank(x, axes)", "distinct(x, axes)"]
  unspecified: 0 in lengths(x, axes)
  may_refuse: len(axes) == 0
  shape: x
  legacy_names: {x: X, out: Out}
- op: fft_c2r
  doc: The real Fourier transform of a Hermitian tensor, given half of the last axis listed.
  args: (Tensor x, int64_t[] axes, str normalization, bool forward, int64_t last_dim_size = 0)
  output: Tensor(out)
  dtypes: [complex]
  reference: fft.c2r
  accuracy: {model: fft, axes: axes}
  backward: fft_c2r_grad
  let:
    bins: x[axes[-1]]
  draw:
    axes: distinct_axes(x)
    normalization: [backward, ortho, forward]
    last_dim_size: one_of(0, 2 * bins - 1, 2 * bins - 2, between(1, bins), between(2 * bins, 2 * bins + 5))
  requires: ["in_rank(x, axes)", "distinct(x, axes)", "last_dim_size > 0 or bins >= 2"]
  unspecified: ["len(axes) == 0", "0 in lengths(x, axes)", "last_dim_size < 0"]
  shape: replace(x, axes[-1], last_dim_size or 2 * (bins - 1))
  out_dtype: real(x)
  legacy_names: {x: X, out: Out}
- op: fft_r2c
  doc: The Fourier transform of a real tensor; onesided keeps half of the last axis listed.
  args: (Tensor x, int64_t[] axes, str normalization, bool forward, bool onesided)
  output: Tensor(out)
  dtypes: [float32, float64]
  reference: fft.r2c
  accuracy: {model: fft, axes: axes}
  backward: fft_r2c_grad
  draw:
    axes: distinct_axes(x)
    normalization: [backward, ortho, forward]
  requires: ["in_rank(x, axes)", "distinct(x, axes)"]
  unspecified: ["len(axes) == 0", "0 in lengths(x, axes)"]
  shape: replace(x, axes[-1], x[axes[-1]] // 2 + 1) if onesided else x
  out_dtype: complex(x)
  legacy_names: {x: X, out: Out}
- op: stft
  doc: >
    The Fourier transforms of windowed frames of x [batch, samples], as [batch, bins, frames]. x is not padded.
    normalized divides by sqrt(n_fft).
  args: (Tensor x, Tensor window, int n_fft, int hop_length, bool normalized = false, bool onesided = true)
  output: Tensor(out)
  dtypes: [float32, float64]
  let:
    frames: (x[1] - n_fft) // hop_length + 1
    framed: "[..., [range(i, i + frames * hop_length, hop_length) for i in range(n_fft)]]"
  inputs:
    x: "[between(1, 2), n_fft + min(max(more - 1, 0), 256) * (1 + n_fft // 8) + between(0, 2)]"
    window: [n_fft]
  draw:
    n_fft: min(length(), 1025)
    hop_length: one_of(1 + n_fft // 4, 1 + n_fft // 2, max(n_fft, 1), n_fft + 1)
  requires: ["rank(x) == 2", "window == [n_fft]", "hop_length > 0", "x[1] >= n_fft"]
  unspecified: ["rank(x) == 1", "rank(window) == 1 and window[0] < n_fft", "n_fft == 0 or x[0] == 0"]
  shape: "[x[0], n_fft // 2 + 1 if onesided else n_fft, frames]"
  out_dtype: complex(x)
  reference: fft.stft
  accuracy:
    scale: >
      (1 + log(n_fft)) / 3 * (abs(out) + sqrt(sum((x[framed] * window[:, none]) ** 2, 1) / (n_fft if normalized else 1)))
      + amax(abs(out), 1) / 8 + n_fft * smallest_normal
    intermediates: 8 * n_fft * sum(abs(x[framed] * window[:, none]), 1)
  backward: stft_grad
  legacy_names: {x: X, window: Window, out: Out}
- op: fill
  doc: A tensor like x with every element set to value.
  aliases: [fill_any]
  args: (Tensor x, Scalar value = 0)
  output: Tensor(out)
  dtypes: [all]
  draw: {value: element()}
  shape: x
  reference: fill.fill
  accuracy: copy
  inplace: (x -> out)
  backward: fill_grad
  legacy_names: {x: X, out: Out}
- op: fill_diagonal
  doc: x with a diagonal set to value. With wrap, the diagonal of a tall matrix starts again after a gap of one row.
  args: (Tensor x, Scalar value = 0, int offset = 0, bool wrap = false)
  output: Tensor(out)
  dtypes: [all]
  inputs:
    x: one_of([rows, columns], [rows, columns], [rows, columns], [n, n], [n] * between(3, 4))
  draw:
    value: element()
  requires: ["rank(x) >= 2", "rank(x) <= 2 or min(x) == max(x)"]
  unspecified: offset != 0 and (wrap or rank(x) > 2)
  shape: x
  reference: fill.fill_diagonal
  accuracy: copy
  inplace: (x -> out)
  backward: fill_diagonal_grad
  legacy_names: {x: X, out: Out}
- op: fill_diagonal_tensor
  doc: x with the diagonal over dim1 and dim2 replaced by y.
  args: (Tensor x, Tensor y, int64_t offset = 0, int dim1 = 0, int dim2 = 1)
  output: Tensor(out)
  dtypes: [all]
  let:
    cells: max(0, min(x[dim1] + min(offset, 0), x[dim2] - max(offset, 0)))
    diagonal: "[*remove(x, [dim1, dim2]), cells]"
  inputs:
    x: "[*batch, rows, columns]"
    y: diagonal
  draw:
    dim1: axis_of(x)
    dim2: axis_of(x, dim1)
  requires: ["in_rank(x, [dim1, dim2])", "distinct(x, [dim1, dim2])", "y == diagonal"]
  shape: x
  reference: fill.fill_diagonal_tensor
  accuracy: copy
  inplace: (x -> out)
  backward: fill_diagonal_tensor_grad
  legacy_names: {x: X, y: Y, out: Out}
- op: bmm
  doc: The products of two equally long stacks of matrices. Nothing broadcasts.
  args: (Tensor x, Tensor y)
  output: Tensor(out)
  dtypes: [float, int32, int64, complex]
  inputs:
    x: "[between(1, 3) if k else between(0, 1), m, k]"
    y: "[x[0], k, n]"
  requires: ["rank(x) == 3 and rank(y) == 3", "x[0] == y[0]", "x[2] == y[1]"]
  shape: "[x[0], x[1], y[2]]"
  reference: linalg.bmm
  accuracy:
    model: sum
    length: x[2]
  backward: bmm_grad
  legacy_names: {x: X, y: Y, out: Out}
- op: dot
  doc: The sum of the products of two vectors' elements. Neither is conjugated.
  args: (Tensor x, Tensor y)
  output: Tensor(out)
  dtypes: [float, int32, int64, complex]
  inputs:
    x: [n]
    y: [n]
  requires: x == y
  unspecified: rank(x) != 1 or rank(y) != 1
  shape: "[]"
  reference: linalg.dot
  accuracy:
    model: sum
    length: x[0]
  backward: dot_grad
  legacy_names: {x: X, y: Y, out: Out}
- op: matmul
  doc: The matrix product over the last two dimensions; the others broadcast. A vector is never transposed.
  aliases: [matmul_v2]
  args: (Tensor x, Tensor y, bool transpose_x = false, bool transpose_y = false)
  output: Tensor(out)
  dtypes: [float, int32, int64, complex]
  let:
    left: swap(x, -1, -2) if transpose_x and rank(x) > 1 else x
    right: swap(y, -1, -2) if transpose_y and rank(y) > 1 else y
  inputs:
    x: "[k] if one_of(0, 0, 0, 0, 1) else [*broadcastable(batch), *([k, m] if transpose_x else [m, k])]"
    y: "[k] if one_of(0, 0, 0, 1, 0, 0) else [*broadcastable(batch), *([n, k] if transpose_y else [k, n])]"
  requires: ["rank(x) >= 1 and rank(y) >= 1", "left[-1] == right[-2:][0]"]
  shape: "[*broadcast(left[:-2], right[:-2]), *left[-2:-1], *right[1:][-1:]]"
  reference: linalg.matmul
  accuracy:
    model: sum
    length: left[-1]
  backward: matmul_grad
  legacy_names: {x: X, y: Y, transpose_x: trans_x, transpose_y: trans_y, out: Out}
  extra: (bool use_mkldnn = false, str mkldnn_data_type = "float32")
- op: bitwise_and
  doc: The and of each bit of x and y.
  args: (Tensor x, Tensor y)
  output: Tensor(out)
  dtypes: [bool, int]
  elementwise: true
  shape: broadcast(x, y)
  reference: logic.bitwise_and
  accuracy: exact
  inplace: (x -> out)
  legacy_names: {x: X, y: Y, out: Out}
- op: bitwise_not
  doc: x with each bit inverted.
  args: (Tensor x)
  output: Tensor(out)
  dtypes: [bool, int]
  elementwise: true
  shape: x
  reference: logic.bitwise_not
  accuracy: exact
  inplace: (x -> out)
  legacy_names: {x: X, out: Out}
- op: bitwise_or
  doc: The or of each bit of x and y.
  args: (Tensor x, Tensor y)
  output: Tensor(out)
  dtypes: [bool, int]
  elementwise: true
  shape: broadcast(x, y)
  reference: logic.bitwise_or
  accuracy: exact
  inplace: (x -> out)
  legacy_names: {x: X, y: Y, out: Out}
- op: bitwise_xor
  doc: The exclusive or of each bit of x and y.
  args: (Tensor x, Tensor y)
  output: Tensor(out)
  dtypes: [bool, int]
  elementwise: true
  shape: broadcast(x, y)
  reference: logic.bitwise_xor
  accuracy: exact
  inplace: (x -> out)
  legacy_names: {x: X, y: Y, out: Out}
- op: equal
  doc: x == y. NaN equals nothing, and -0.0 equals 0.0.
  args: (Tensor x, Tensor y)
  output: Tensor(out)
  dtypes: [all]
  elementwise: true
  shape: broadcast(x, y)
  reference: logic.equal
  accuracy: exact
  out_dtype: bool
  legacy_names: {x: X, y: Y, out: Out}
- op: greater_equal
  doc: x >= y; false if either is NaN.
  args: (Tensor x, Tensor y)
  output: Tensor(out)
  dtypes: [bool, int, float]
  elementwise: true
  shape: broadcast(x, y)
  reference: logic.greater_equal
  accuracy: exact
  out_dtype: bool
  legacy_names: {x: X, y: Y, out: Out}
- op: greater_than
  doc: x > y; false if either is NaN.
  aliases: [greater]
  args: (Tensor x, Tensor y)
  output: Tensor(out)
  dtypes: [bool, int, float]
  elementwise: true
  shape: broadcast(x, y)
  reference: logic.greater_than
  accuracy: exact
  out_dtype: bool
  legacy_names: {x: X, y: Y, out: Out}
- op: isclose
  doc: Whether abs(x - y) <= atol + rtol * abs(y). An infinity is close only to itself.
  args: (Tensor x, Tensor y, Scalar rtol = 1e-5, Scalar atol = 1e-8, bool equal_nan = false)
  output: Tensor(out)
  dtypes: [float]
  elementwise: true
  draw:
    rtol: [0.00001, 0, 0.001, 0.25]
    atol: [0.00000001, 0, 0.01, 1]
  unspecified: not (0 <= rtol <= 1 and atol >= 0)
  shape: broadcast(x, y)
  reference: logic.isclose
  out_dtype: bool
  accuracy: exact
  unjudged: >
    x != y and isfinite(y) and abs(abs(x - y) - (atol + rtol * abs(y)))
    <= 4 * eps * (atol + rtol * abs(y)) + eps * smallest_normal * (1 + abs(y))
- op: less_equal
  doc: x <= y; false if either is NaN.
  args: (Tensor x, Tensor y)
  output: Tensor(out)
  dtypes: [bool, int, float]
  elementwise: true
  shape: broadcast(x, y)
  reference: logic.less_equal
  accuracy: exact
  out_dtype: bool
  legacy_names: {x: X, y: Y, out: Out}
- op: less_than
  doc: x < y; false if either is NaN.
  aliases: [less]
  args: (Tensor x, Tensor y)
  output: Tensor(out)
  dtypes: [bool, int, float]
  elementwise: true
  shape: broadcast(x, y)
  reference: logic.less_than
  accuracy: exact
  out_dtype: bool
  legacy_names: {x: X, y: Y, out: Out}
- op: logical_and
  doc: Whether neither x nor y is 0. NaN counts as true.
  args: (Tensor x, Tensor y)
  output: Tensor(out)
  dtypes: [bool, signed, float]
  elementwise: true
  shape: broadcast(x, y)
  reference: logic.logical_and
  accuracy: exact
  out_dtype: bool
  legacy_names: {x: X, y: Y, out: Out}
- op: logical_not
  doc: Whether x is 0. NaN counts as true.
  args: (Tensor x)
  output: Tensor(out)
  dtypes: [bool, signed, float]
  elementwise: true
  shape: x
  reference: logic.logical_not
  accuracy: exact
  out_dtype: bool
  legacy_names: {x: X, out: Out}
- op: logical_or
  doc: Whether x or y is other than 0. NaN counts as true.
  args: (Tensor x, Tensor y)
  output: Tensor(out)
  dtypes: [bool, signed, float]
  elementwise: true
  shape: broadcast(x, y)
  reference: logic.logical_or
  accuracy: exact
  out_dtype: bool
  legacy_names: {x: X, y: Y, out: Out}
- op: logical_xor
  doc: Whether just one of x and y is 0. NaN counts as true.
  args: (Tensor x, Tensor y)
  output: Tensor(out)
  dtypes: [bool, signed, float]
  elementwise: true
  shape: broadcast(x, y)
  reference: logic.logical_xor
  accuracy: exact
  out_dtype: bool
  legacy_names: {x: X, y: Y, out: Out}
- op: not_equal
  doc: x != y, which is true if either is NaN.
  args: (Tensor x, Tensor y)
  output: Tensor(out)
  dtypes: [all]
  elementwise: true
  shape: broadcast(x, y)
  reference: logic.not_equal
  accuracy: exact
  out_dtype: bool
  legacy_names: {x: X, y: Y, out: Out}
- op: concat
  doc: The tensors of x joined along an axis that they have.
  args: (Tensor[] x, int axis = 0)
  output: Tensor(out)
  dtypes: [all]
  inputs:
    x: replace([*dims], axis, one_of(dims[axis], length(), length()))
  draw:
    axis: axis_of([*dims])
  requires:
    - in_rank(x[0], axis)
    - all(rank(one) == rank(x[0]) and remove(one, axis) == remove(x[0], axis) for one in x)
  shape: replace(x[0], axis, sum(one[axis] for one in x))
  reference: movement.concat
  accuracy: copy
  backward: concat_grad
  legacy_names: {x: X, out: Out}
- op: diag_embed
  doc: Zeros, with the last axis of input on a diagonal over the axes dim1 and dim2 of the result.
  args: (Tensor input, int offset = 0, int dim1 = -2, int dim2 = -1)
  output: Tensor(out)
  dtypes: [all]
  let:
    side: input[-1] + abs(offset)
  draw:
    offset: [0, 1, -1, 2, -3]
    dim1: axis_of([*input, 1])
    dim2: axis_of([*input, 1], dim1)
  requires: ["rank(input) >= 1", "in_rank([*input, 1], [dim1, dim2])", "distinct([*input, 1], [dim1, dim2])"]
  shape: insert(input[:-1], [dim1, dim2], [side, side])
  reference: movement.diag_embed
  accuracy: copy
  backward: diag_embed_grad
  legacy_names: {input: Input, out: Out}
- op: diagonal
  doc: A diagonal of x over two axes, which become one last axis. A positive offset moves it along axis2.
  args: (Tensor x, int offset = 0, int axis1 = 0, int axis2 = 1)
  output: Tensor(out)
  dtypes: [all]
  inputs:
    x: "[*batch, rows, columns]"
  draw:
    axis1: axis_of(x)
    axis2: axis_of(x, axis1)
  requires: ["in_rank(x, [axis1, axis2])", "distinct(x, [axis1, axis2])"]
  shape: "[*remove(x, [axis1, axis2]), max(0, min(x[axis1] + min(offset, 0), x[axis2] - max(offset, 0)))]"
  reference: movement.diagonal
  accuracy: copy
  view: (x -> out)
  backward: diagonal_grad
  legacy_names: {x: Input, out: Out}
- op: embedding
  doc: The rows of weight that x names. The row padding_idx reads as zeros and gets no gradient; -1 names no row.
  aliases: [lookup_table_v2]
  args: (Tensor x, Tensor weight, int64_t padding_idx = -1)
  output: Tensor(out)
  dtypes: [float, complex]
  inputs:
    x:
      shape: "[*ids]"
      dtypes: [int32, int64]
      range: [0, "weight[0] - 1"]
    weight: [rows, width]
  draw:
    padding_idx: one_of(-1, 0, between(0, weight[0] - 1))
  requires: padding_idx < weight[0]
  unspecified: ["rank(weight) != 2", "padding_idx < -1"]
  shape: "[*x, weight[1]]"
  reference: indexing.embedding
  accuracy: copy
  backward: embedding_grad
  legacy_names: {x: Ids, weight: W, out: Out}
- op: expand_as
  doc: x broadcast to the shape of y, whose values do not count.
  aliases: [expand_as_v2]
  args: (Tensor x, Tensor y)
  output: Tensor(out)
  dtypes: [all]
  inputs:
    x: "[one_of(n, n, 1) for n in [*dims]]"
    y: "[*[length() for i in range(one_of(0, 0, 1, 1, 2))], *[length() if n == 1 else n for n in x]]"
  requires: ["rank(x) <= rank(y)", "all(n == 1 or n == m for n, m in zip(x, y[rank(y) - rank(x):]))"]
  shape: y
  reference: movement.expand_as
  accuracy: copy
  view: (x -> out)
  backward: expand_as_grad
  legacy_names: {x: X, y: Y, out: Out}
- op: flatten
  doc: x with the axes from start_axis to stop_axis, both included, merged into one.
  aliases: [flatten_contiguous_range]
  args: (Tensor x, int start_axis = 0, int stop_axis = -1)
  output: Tensor(out)
  dtypes: [all]
  let:
    first: positions(x, start_axis)[0]
    last: positions(x, stop_axis)[0]
  draw:
    start_axis: axis_of(x)
    stop_axis: axis_of(x, *range(first))
  requires: ["in_rank(x, [start_axis, stop_axis])", "first <= last"]
  unspecified: rank(x) == 0
  shape: "[*x[:first], numel(x[first:last + 1]), *x[last + 1:]]"
  reference: movement.flatten
  accuracy: copy
  view: (x -> out)
  backward: flatten_grad
  legacy_names: {x: X, out: Out}
- op: flip
  doc: x in reverse order along each of the given axes.
  args: (Tensor x, int[] axis)
  output: Tensor(out)
  dtypes: [all]
  draw:
    axis: distinct_axes(x, 0)
  requires: ["in_rank(x, axis)", "distinct(x, axis)"]
  unspecified: rank(x) == 0 and len(axis) > 0
  shape: x
  reference: movement.flip
  accuracy: copy
  backward: flip_grad
  legacy_names: {x: X, out: Out}
- op: fold
  doc: The columns of [N, C * block size, blocks] added into images [N, C, H, W], at the places that unfold reads.
  args: >
    (Tensor x, int[] output_sizes, int[] kernel_sizes, int[] strides = {1, 1}, int[] paddings = {0, 0},
    int[] dilations = {1, 1})
  output: Tensor(out)
  dtypes: [float, complex]
  let:
    least: "[d * (size - 1) + 1 - 2 * p for size, d, p in zip(kernel_sizes, dilations, paddings)]"
    grid: "[(n - low) // stride + 1 for n, low, stride in zip(output_sizes, least, strides)]"
  inputs:
    x: "[batch, depth * one_of(1, 2, 3, 4), blocks * one_of(1, 2, 3)]"
  draw:
    kernel_sizes: one_of(factors(x[1] or 1, 3)[:2], factors(x[1] or 1, 2)) if x[1] < 40 else factors(2 - x[1] % 2, 2)
    output_sizes: "[low + (n - 1) * s + between(0, s - 1) for n, low, s in zip(factors(x[2], 2), least, strides)]"
    strides: "[one_of(1, 1, 2, 3), one_of(1, 2)]"
    paddings: "[one_of(0, 0, 1, 2), one_of(0, 1)]"
    dilations: "[one_of(1, 1, 2), one_of(1, 1, 2, 3)]"
  requires:
    - min([*output_sizes, *kernel_sizes, *strides, *dilations]) > 0 and min(paddings) >= 0
    - x[1] % numel(kernel_sizes) == 0
    - min(grid) > 0 and x[2] == numel(grid)
  unspecified: ["rank(x) != 3", "any(len(one) != 2 for one in [output_sizes, kernel_sizes, strides, paddings, dilations])"]
  may_refuse: x[1] == 0
  shape: "[x[0], x[1] // numel(kernel_sizes), *output_sizes]"
  reference: blocks.fold
  accuracy: {model: sum, length: numel(kernel_sizes), componentwise: true}
  backward: fold_grad
  legacy_names: {x: X, out: Y}
- op: gather
  doc: The slices of x along an axis that a vector of indices names.
  args: (Tensor x, Tensor index, int axis = 0)
  output: Tensor(out)
  dtypes: [all]
  inputs:
    index:
      shape: [count]
      dtypes: [int32, int64]
      range: [0, "x[axis] - 1"]
  draw: {axis: axis_of(x)}
  requires: in_rank(x, axis)
  unspecified: ["rank(x) == 0", "rank(index) != 1"]
  shape: replace(x, axis, index[0])
  reference: movement.gather
  accuracy: copy
  backward: gather_grad
  legacy_names: {x: X, index: Index, out: Out}
- op: gather_nd
  doc: The slices of x that index names. Its last axis holds a position in as many leading axes of x.
  args: (Tensor x, Tensor index)
  output: Tensor(out)
  dtypes: [all]
  inputs:
    index:
      shape: "[*one_of([], [count], [count], [count, more]), between(1, rank(x))]"
      dtypes: [int32, int64]
      range: [0, "[n - 1 for n in x[:index[-1]]]"]
  requires: ["rank(index) >= 1", "index[-1] <= rank(x)"]
  unspecified: index[-1] == 0
  shape: "[*index[:-1], *x[index[-1]:]]"
  reference: indexing.gather_nd
  accuracy: copy
  backward: gather_nd_grad
  legacy_names: {x: X, index: Index, out: Out}
- op: index_add
  doc: x with each slice of add_value added to the slice along an axis that index names. An index may repeat.
  args: (Tensor x, Tensor index, Tensor add_value, int axis = 0)
  output: Tensor(out)
  dtypes: [float, int, complex]
  inputs:
    index:
      shape: one_of([count], [count], [count], [1])
      dtypes: [int32, int64]
      range: [0, "x[axis] - 1"]
    add_value: replace(x, axis, index[0])
  draw: {axis: axis_of(x)}
  requires: ["in_rank(x, axis)", "add_value == replace(x, axis, index[0])"]
  unspecified: ["rank(x) == 0", "rank(index) != 1"]
  shape: x
  reference: indexing.index_add
  accuracy: {model: sum, length: "index[0] + 1", componentwise: true}
  inplace: (x -> out)
  backward: index_add_grad
  legacy_names: {x: X, index: Index, add_value: AddValue, out: Out}
- op: pad
  doc: x with a constant around it. paddings has the widths before and after each axis, from the first axis on.
  args: (Tensor x, int[] paddings, Scalar pad_value = 0)
  output: Tensor(out)
  dtypes: [all]
  draw:
    paddings: "[one_of(0, 0, 0, 1, 1, 2, 3) for i in range(2 * rank(x))]"
    pad_value: element()
  unspecified: ["rank(x) == 0", "len(paddings) != 2 * rank(x)", "any(n < 0 for n in paddings)"]
  shape: "[before + n + after for before, n, after in zip(paddings[::2], x, paddings[1::2])]"
  reference: movement.pad
  accuracy: copy
  backward: pad_grad
  legacy_names: {x: X, out: Out}
- op: reshape
  doc: The elements of x, in row-major order, in another shape. One length may be -1, and is then what the others leave.
  aliases: [reshape2]
  args: (Tensor x, IntArray shape)
  output: Tensor(out)
  dtypes: [all]
  let:
    known: numel([n for n in shape if n != -1])
  draw:
    shape: >
      x if 0 in x else one_of([] if numel(x) == 1 else [-1], x[::-1], factors(numel(x), between(1, 4)),
      factors(numel(x), 2), replace(factors(numel(x), 3), between(0, 2), -1))
  requires:
    - all(n >= -1 for n in shape) and sum(n == -1 for n in shape) <= 1
    - numel(x) % known == 0 if -1 in shape else numel(x) == known
  unspecified:
    - any(i >= rank(x) or x[i] != 0 for i in range(len(shape)) if shape[i] == 0)
    - 0 in shape and -1 in shape
  shape: "[numel(x) // known if n == -1 else n for n in shape]"
  reference: movement.reshape
  accuracy: copy
  view: (x -> out)
  backward: reshape_grad
  legacy_names: {x: X, out: Out}
- op: roll
  doc: x shifted cyclically along each of the given axes, or along all its elements in row-major order if none is given.
  args: (Tensor x, IntArray shifts, int64_t[] axis = {})
  output: Tensor(out)
  dtypes: [all]
  draw:
    axis: distinct_axes(x, 0)
    shifts: "[one_of(1, -1, n, between(-n, n), between(-3 * n, 3 * n)) for n in lengths(x, axis) or [numel(x)]]"
  requires: in_rank(x, axis)
  unspecified: ["len(shifts) != max(len(axis), 1)", "not distinct(x, axis)", "rank(x) == 0 and len(axis) > 0"]
  shape: x
  reference: movement.roll
  accuracy: copy
  backward: roll_grad
  legacy_names: {x: X, out: Out}
- op: scatter
  doc: x with the rows that index names replaced by updates. Without overwrite, updates for one row are added up.
  args: (Tensor x, Tensor index, Tensor updates, bool overwrite = true)
  output: Tensor(out)
  dtypes: [float, int, complex]
  inputs:
    index:
      shape: "[min(count, x[0]) if overwrite else count]"
      dtypes: [int32, int64]
      range: [0, "x[0] - 1"]
      distinct: overwrite
    updates: "[index[0], *x[1:]]"
  requires: ["updates[1:] == x[1:]", "updates[0] >= index[0]"]
  unspecified: ["rank(x) == 0", "rank(index) != 1", "updates[0] > index[0]"]
  shape: x
  reference: indexing.scatter
  accuracy: {model: sum, length: "1 if overwrite else index[0]", componentwise: true}
  verify: indexing.verify_scatter
  inplace: (x -> out)
  backward: scatter_grad
  legacy_names: {x: X, index: Ids, updates: Updates, out: Out}
- op: slice
  doc: input from a start up to an end along each of the axes. As in Python, both may be negative or out of range.
  args: (Tensor input, int64_t[] axes, IntArray starts, IntArray ends)
  output: Tensor(out)
  dtypes: [all]
  let:
    whole: lengths(input, axes)
    firsts: "[max(n + start, 0) if start < 0 else min(start, n) for n, start in zip(whole, starts)]"
    stops: "[max(n + end, 0) if end < 0 else min(end, n) for n, end in zip(whole, ends)]"
  draw:
    axes: distinct_axes(input)
    starts: "[one_of(0, 1, between(0, n // 2), between(-n, -n // 2), between(-n - 2, n + 1)) for n in whole]"
    ends: "[one_of(n, -1, 2 ** 31 - 1, between((n + 1) // 2, n + 2), between(-n - 1, n)) for n in whole]"
  requires: ["len(starts) == len(ends) == len(axes)", "in_rank(input, axes)"]
  unspecified: ["len(axes) == 0", "not distinct(input, axes)"]
  shape: replace(input, axes, [max(stop - first, 0) for first, stop in zip(firsts, stops)])
  reference: movement.sliced
  accuracy: copy
  view: (input -> out)
  backward: slice_grad
  legacy_names: {input: Input, out: Out}
- op: split
  doc: x cut along an axis into pieces of the given lengths.
  args: (Tensor x, IntArray sections, int axis = 0)
  output: Tensor[](out){sections.size()}
  dtypes: [all]
  draw:
    axis: axis_of(x)
    sections: one_of(summands(x[axis], between(1, 4)), [n + 1 for n in summands(x[axis] - 2, 2)])
  requires: ["in_rank(x, axis)", "all(n >= 0 for n in sections)", "sum(sections) == x[axis]"]
  unspecified: ["len(sections) == 0", "-1 in sections"]
  shape: "[replace(x, axis, n) for n in sections]"
  reference: movement.split
  accuracy: copy
  view: (x -> out)
  backward: split_grad
  legacy_names: {x: X, out: Out}
- op: squeeze
  doc: x without the given axes, which have length 1; without all such axes if none is given.
  aliases: [squeeze2]
  args: (Tensor x, IntArray axis = {})
  output: Tensor(out)
  dtypes: [all]
  inputs:
    x: "insert([one_of(n, n, 1) for n in [*dims]], between(0, rank(dims)), 1)"
  draw:
    axis: "[a for a in distinct_axes(x, rank(x)) if x[a] == 1][:between(1, 3)]"
  requires: in_rank(x, axis)
  unspecified: ["any(n != 1 for n in lengths(x, axis))", "not distinct(x, axis)", "rank(x) == 0 and len(axis) > 0"]
  shape: remove(x, axis) if axis else [n for n in x if n != 1]
  reference: movement.squeeze
  accuracy: copy
  view: (x -> out)
  backward: squeeze_grad
  legacy_names: {x: X, axis: axes, out: Out}
- op: stack
  doc: The tensors of x, which have one shape, joined along a new axis.
  args: (Tensor[] x, int axis = 0)
  output: Tensor(out)
  dtypes: [all]
  draw:
    axis: axis_of([*x[0], 1])
  requires: ["in_rank([*x[0], 1], axis)", "all(one == x[0] for one in x)"]
  shape: insert(x[0], axis, len(x))
  reference: movement.stack
  accuracy: copy
  backward: stack_grad
  legacy_names: {x: X, out: Y}
- op: take_along_axis
  doc: For each element of indices, the element of arr at that position along an axis and at its own along the others.
  args: (Tensor arr, Tensor indices, int axis)
  output: Tensor(out)
  dtypes: [all]
  inputs:
    indices:
      shape: replace(arr, axis, count)
      dtypes: [int32, int64]
      range: [0, "arr[axis] - 1"]
  draw: {axis: axis_of(arr)}
  requires: ["rank(indices) == rank(arr)", "in_rank(arr, axis)"]
  unspecified: ["rank(arr) == 0", "rank(indices) == rank(arr) and remove(indices, axis) != remove(arr, axis)"]
  shape: indices
  reference: indexing.take_along_axis
  accuracy: copy
  backward: take_along_axis_grad
  legacy_names: {arr: Input, indices: Index, axis: Axis, out: Result}
- op: tile
  doc: x repeated along each axis. The shorter of its shape and repeat_times gets ones in front.
  args: (Tensor x, IntArray repeat_times)
  output: Tensor(out)
  dtypes: [all]
  let:
    padded: "[*[1] * (len(repeat_times) - rank(x)), *x]"
    repeats: "[*[1] * (rank(x) - len(repeat_times)), *repeat_times]"
  draw:
    repeat_times: "[0 if between(0, 29) == 0 else one_of(1, 1, 2, 2, 3) for i in range(rank(x) + one_of(0, 0, -1, 1))]"
  requires: all(n >= 0 for n in repeat_times)
  may_refuse: 0 in repeat_times
  shape: "[n * times for n, times in zip(padded, repeats)]"
  reference: movement.tile
  accuracy: copy
  backward: tile_grad
  legacy_names: {x: X, out: Out}
- op: transpose
  doc: x with its axes in another order. Axis i of the result is axis perm[i] of x.
  aliases: [transpose2]
  args: (Tensor x, int[] perm)
  output: Tensor(out)
  dtypes: [all]
  draw:
    perm: distinct_axes(x, rank(x))
  requires: ["len(perm) == rank(x)", "in_rank(x, perm)", "distinct(x, perm)"]
  shape: lengths(x, perm)
  reference: movement.transpose
  accuracy: copy
  view: (x -> out)
  backward: transpose_grad
  legacy_names: {x: X, perm: axis, out: Out}
- op: tril
  doc: x with zeros above a diagonal of its last two axes. The main diagonal is 0, and those above it are positive.
  args: (Tensor x, int diagonal = 0)
  output: Tensor(out)
  dtypes: [all]
  inputs:
    x: "[*batch, rows, columns]"
  unspecified: rank(x) < 2
  shape: x
  reference: movement.tril
  accuracy: copy
  inplace: (x -> out)
  backward: tril_grad
  legacy_names: {x: X, out: Out}
- op: triu
  doc: x with zeros below a diagonal of its last two axes. The main diagonal is 0, and those above it are positive.
  args: (Tensor x, int diagonal = 0)
  output: Tensor(out)
  dtypes: [all]
  inputs:
    x: "[*batch, rows, columns]"
  unspecified: rank(x) < 2
  shape: x
  reference: movement.triu
  accuracy: copy
  inplace: (x -> out)
  backward: triu_grad
  legacy_names: {x: X, out: Out}
- op: unfold
  doc: The sliding blocks of images [N, C, H, W], padded with zeros, as the columns of [N, C * block size, blocks].
  args: (Tensor x, int[] kernel_sizes, int[] strides = {1, 1}, int[] paddings = {0, 0}, int[] dilations = {1, 1})
  output: Tensor(out)
  dtypes: [float, complex]
  let:
    room: "[n + 2 * padding for n, padding in zip(x[2:], paddings)]"
    slack: "[n - dilation * (size - 1) - 1 for n, size, dilation in zip(room, kernel_sizes, dilations)]"
  inputs:
    x: insert([channels, height, width], 0, batch)
  draw:
    kernel_sizes: "[between(1, min((n - 1) // dilation + 1, 4)) for n, dilation in zip(room, dilations)]"
    strides: "[one_of(1, 1, 2, 3), one_of(1, 2)]"
    paddings: "[one_of(0, 0, 1, 2), one_of(0, 1)]"
    dilations: "[one_of(1, 1, 2), one_of(1, 1, 2, 3)]"
  requires: ["min([*kernel_sizes, *strides, *dilations]) > 0", "min(paddings) >= 0", "all(n >= 0 for n in slack)"]
  unspecified: ["rank(x) != 4", "any(len(one) != 2 for one in [kernel_sizes, strides, paddings, dilations])"]
  may_refuse: 0 in x[1:]
  shape: "[x[0], x[1] * numel(kernel_sizes), numel([n // stride + 1 for n, stride in zip(slack, strides)])]"
  reference: blocks.unfold
  accuracy: copy
  backward: unfold_grad
  legacy_names: {x: X, out: Y}
- op: unsqueeze
  doc: x with new axes of length 1, which are counted in the result.
  aliases: [unsqueeze2]
  args: (Tensor x, IntArray axis)
  output: Tensor(out)
  dtypes: [all]
  draw:
    axis: one_of([axis_of([*x, 1])], sorted(positions([*x, 1, 1], distinct_axes([*x, 1, 1], 2)[:2])))
  requires: in_rank([*x, *axis], axis)
  unspecified: ["len(axis) == 0", "any(not 0 <= a < b for a, b in zip(axis[:-1], axis[1:]))"]
  shape: insert(x, axis, [1] * len(axis))
  reference: movement.unsqueeze
  accuracy: copy
  view: (x -> out)
  backward: unsqueeze_grad
  legacy_names: {x: X, axis: axes, out: Out}
- op: attention
  doc: >
    softmax(scale * q @ k.T) @ v, for tensors [batch, heads, length, width]; scale is by default 1 / sqrt(width). A query
    sees the keys where the optional boolean mask is true, and if causal none after its own place. With enable_gqa, k and
    v may have fewer heads, each for a run of q's. lse is the logsumexp of the scores that a query sees.
  args: (Tensor q, Tensor k, Tensor v, Tensor mask, bool causal = false, double scale = 0, bool enable_gqa = false)
  output: Tensor(out), Tensor(lse)
  optional: mask
  intermediate: lse
  dtypes: [float]
  default_means: {scale: "q[3] ** -0.5"}
  let:
    scores: "[*q[:3], k[2]]"
    factor: scale or q[3] ** -0.5
    served: "[head * k[1] // q[1] for head in range(q[1])]"
    length: k[2] + q[3]
  inputs:
    q: "[between(1, 2), one_of(2, 3, 4, 4) if enable_gqa else between(1, 2), min(queries, 257) if keys < 300 else 2, min(width, 129)]"
    k: "[q[0], (2 if q[1] == 4 else 1) if enable_gqa else q[1], q[2] if causal else min(keys, 1025), q[3]]"
    v: k
    mask:
      shape: one_of(scores[2:], [q[0], 1, 1, k[2]], [q[0], 1, 1, k[2]], [q[0], 1, *scores[2:]], scores)
      dtypes: [bool]
  draw:
    causal: one_of(false, true) and keys < 300
    scale: [1, 0.125, 0.3]
    enable_gqa: one_of(false, false, true)
  requires:
    - rank(q) == 4 and rank(k) == 4 and rank(v) == 4
    - q[3] == k[3]
    - k[2] == v[2]
    - mask is none or broadcast(mask, scores) == scores
  unspecified:
    - any(rank(one) not in [0, 4] for one in [q, k, v])
    - q[0] != k[0] or k[:2] != v[:2] or k[3] != v[3]
    - q[1] != k[1] and not (enable_gqa and 0 < k[1] < q[1] and q[1] % k[1] == 0)
    - not 0 <= scale <= 1
    - causal and q[2] != k[2]
    - k[2] == 0 or q[3] == 0
    - mask is not none and rank(mask) < 2
  shape: {out: q, lse: "q[:3]"}
  out_dtype: {lse: float64 if q == float64 else float32}
  reference: network.attention
  accuracy:
    out:
      scale: >
        (abs(out) + mean(abs(v), 2)[:, served] + smallest_normal)
        * (1 + (sum(abs(q) * mean(abs(k), 2)[:, served], 3) * factor + abs(lse[..., none])) / (4 if bits == 16 else 1))
      length: length
      underflows: true
      intermediates:
        - 2 * sum(abs(q) * amax(abs(k), 2)[:, served], 3) * narrowing
        - sum(abs(v), 2)[:, served] * narrowing
    lse: function
  unjudged:
    out: >
      not (isfinite(lse[..., none]) and isfinite(sum(abs(q) * sum(abs(k), 2)[:, served], 3) + sum(abs(v), 2)[:, served]))
      and not (mask is none and not causal
      and (any(isnan(q), 3) or (any(isnan(k), [2, 3]) or any(isnan(v), 2))[:, served]))
    lse: true
  backward: attention_grad
  functions: [network.common_terms]
  cancelling_terms:
    q: factor * common_terms(q, k, v, mask, causal, scale, lse)[0]
    k: factor * common_terms(q, k, v, mask, causal, scale, lse)[1]
- op: avg_pool2d
  doc: >
    The mean of each window of x [batch, channels, height, width]. Padding counts as zeros, or if exclusive not at all.
    With ceil_mode, a last window may reach past the padding.
  args: >
    (Tensor x, int[] kernel_size, int[] strides, int[] paddings = {0, 0}, bool ceil_mode = false,
    bool exclusive = true)
  output: Tensor(out)
  dtypes: [float]
  let:
    spare: "[x[i + 2] + 2 * paddings[i] - kernel_size[i] for i in range(2)]"
    steps: "[(spare[i] + (strides[i] - 1 if ceil_mode else 0)) // strides[i] for i in range(2)]"
  inputs:
    x: >
      [between(1, 2) if width else 0, min(channels, 65) if width < 17 else 2,
      max(kernel_size[0] - 2 * paddings[0], 1) + between(0, 3),
      max(kernel_size[1] - 2 * paddings[1], 1) + min(max(width - 1, 0), 1024)]
  draw:
    kernel_size: "[one_of(1, 2, 2, 3, 3, 4) for i in range(2)]"
    strides: "[one_of(1, 2, 2, 3) for i in range(2)]"
    paddings: "[between(0, length // 2) for length in kernel_size]"
  requires: ["rank(x) == 4", "min(kernel_size) > 0 and min(strides) > 0", "spare[0] >= 0 and spare[1] >= 0"]
  unspecified:
    - rank(x) == 3 or 0 in x[1:]
    - len(kernel_size) != 2 or len(strides) != 2 or len(paddings) != 2
    - any(paddings[i] < 0 or paddings[i] > max(kernel_size[i] // 2, 0) for i in range(2))
    - ceil_mode and min(strides) > 0 and any(spare[i] < 0 <= steps[i] for i in range(2))
    - ceil_mode and min(strides) > 0 and any(steps[i] * strides[i] >= x[i + 2] + paddings[i] for i in range(2))
  shape: "[x[0], x[1], steps[0] + 1, steps[1] + 1]"
  reference: windows.avg_pool
  accuracy:
    model: sum
    length: numel(kernel_size)
  unjudged: sum(abs(x) if isfinite(x) else 0, [2, 3]) * narrowing > largest * (1 - 4 * eps)
  backward: avg_pool2d_grad
  legacy_names: {x: X, kernel_size: ksize, out: Out}
- op: conv2d
  doc: >
    The cross-correlation of input [batch, channels, height, width], padded with zeros at both ends,
    with filter [out channels, channels / groups, height, width].
  args: >
    (Tensor input, Tensor filter, int[] strides = {1, 1}, int[] paddings = {0, 0},
    int[] dilations = {1, 1}, int groups = 1)
  output: Tensor(out)
  dtypes: [float]
  let:
    reach: "[dilations[i] * (filter[i + 2] - 1) + 1 for i in range(2)]"
    least: "[max(reach[i] - 2 * paddings[i], 1) for i in range(2)]"
  inputs:
    input: >
      [between(1, 2) if width else 0, groups * filter[1], least[0] + between(0, 3),
      least[1] + min(max(width - 1, 0), 256)]
    filter: "[groups * (min(outs, 65) if width * ins < 100 else 2), min(ins, 257), between(1, 3), between(1, 3)]"
  draw:
    strides: "[one_of(1, 1, 2, 3) for i in range(2)]"
    paddings: "[one_of(0, 0, 1, 1, 2) for i in range(2)]"
    dilations: "[one_of(1, 1, 1, 2) for i in range(2)]"
    groups: one_of(1, 1, 2, 3)
  requires:
    - rank(input) == 4 and rank(filter) == 4
    - min(strides) > 0 and min(dilations) > 0
    - groups > 0 and filter[0] % groups == 0
    - input[1] == groups * filter[1]
    - all(input[i + 2] + 2 * paddings[i] >= reach[i] for i in range(2))
  unspecified:
    - rank(input) == 3
    - len(strides) != 2 or len(paddings) != 2 or len(dilations) != 2 or min(paddings) < 0
    - 0 in filter or 0 in input[1:]
  shape: "[input[0], filter[0], *[(input[i + 2] + 2 * paddings[i] - reach[i]) // strides[i] + 1 for i in range(2)]]"
  reference: windows.convolve
  accuracy:
    model: sum
    length: numel(filter[1:])
  unjudged: any(paddings) and not all(isfinite(filter))
  backward: conv2d_grad
  legacy_names: {input: Input, filter: Filter, out: Output}
- op: conv3d
  doc: >
    The cross-correlation of input [batch, channels, depth, height, width], padded with zeros at both ends,
    with filter [out channels, channels / groups, depth, height, width].
  args: >
    (Tensor input, Tensor filter, int[] strides = {1, 1, 1}, int[] paddings = {0, 0, 0},
    int groups = 1, int[] dilations = {1, 1, 1})
  output: Tensor(out)
  dtypes: [float]
  let:
    reach: "[dilations[i] * (filter[i + 2] - 1) + 1 for i in range(3)]"
    least: "[max(reach[i] - 2 * paddings[i], 1) for i in range(3)]"
  inputs:
    input: >
      [between(1, 2) if width else 0, groups * filter[1], least[0] + between(0, 2), least[1] + between(0, 2),
      least[2] + min(max(width - 1, 0), 256)]
    filter: "[groups * (min(outs, 65) if width * ins < 100 else 2), min(ins, 65), between(1, 2), between(1, 2), between(1, 3)]"
  draw:
    strides: "[one_of(1, 1, 2, 3) for i in range(3)]"
    paddings: "[one_of(0, 0, 1, 1, 2) for i in range(3)]"
    dilations: "[one_of(1, 1, 1, 2) for i in range(3)]"
    groups: one_of(1, 1, 2, 2)
  requires:
    - rank(input) == 5 and rank(filter) == 5
    - min(strides) > 0 and min(dilations) > 0
    - groups > 0 and filter[0] % groups == 0
    - input[1] == groups * filter[1]
    - all(input[i + 2] + 2 * paddings[i] >= reach[i] for i in range(3))
  unspecified:
    - rank(input) == 4
    - len(strides) != 3 or len(paddings) != 3 or len(dilations) != 3 or min(paddings) < 0
    - 0 in filter or 0 in input[1:]
  shape: "[input[0], filter[0], *[(input[i + 2] + 2 * paddings[i] - reach[i]) // strides[i] + 1 for i in range(3)]]"
  reference: windows.convolve
  accuracy:
    model: sum
    length: numel(filter[1:])
  unjudged: any(paddings) and not all(isfinite(filter))
  backward: conv3d_grad
  legacy_names: {input: Input, filter: Filter, out: Output}
- op: cross_entropy
  doc: >
    -log(softmax(logits)) at each row's label, for logits [rows, classes]. A row whose label is ignore_index gives 0,
    and does not count towards the mean.
  args: (Tensor logits, Tensor label, int ignore_index = -100, str reduction = "mean")
  output: Tensor(out)
  dtypes: [float]
  let:
    behind: -1 if reduction == "none" else []
  inputs:
    logits: "[rows if classes else 0, classes or 2]"
    label:
      shape: logits[:1]
      dtypes: [int64]
      range: [0, "logits[1] - 1"]
      sentinel: ignore_index
  draw:
    ignore_index: one_of(-100, -1, 0, logits[1] - 1, logits[1] + 250)
    reduction: [none, mean, sum]
  requires: ["rank(logits) == 2", "label == logits[:1]"]
  unspecified: ["rank(logits) not in [0, 2] or rank(label) == 2", "logits[1] == 0"]
  shape: label if reduction == "none" else []
  reference: network.cross_entropy
  accuracy:
    scale: >
      sum(1 + abs(amax(logits, -1)) if label[:, none] != ignore_index else 0, behind)
      / (sum(label != ignore_index) if reduction == "mean" else 1) + (out[:, none] if reduction == "none" else out)
    length: logits[1] + (0 if reduction == "none" else logits[0])
    intermediates:
      - out * sum(label != ignore_index) * narrowing if reduction == "mean" else 0
      - amax(amax(logits, -1) - amin(logits if isfinite(logits) else inf, -1)) if reduction == "mean" else 0
  unjudged: >
    any(isinf(amax(logits, -1))
    or label[:, none] == ignore_index and not amax(logits, -1) - amin(logits, -1) <= largest, behind)
    or reduction == "mean" and all(label == ignore_index)
  backward: cross_entropy_grad
- op: max_pool2d
  doc: >
    The largest element of each window of x [batch, channels, height, width]; NaN if any is NaN. Padding never wins.
    With ceil_mode, a last window may reach past the padding.
  args: >
    (Tensor x, int[] kernel_size, int[] strides, int[] paddings = {0, 0}, bool ceil_mode = false)
  output: Tensor(out)
  dtypes: [float]
  let:
    spare: "[x[i + 2] + 2 * paddings[i] - kernel_size[i] for i in range(2)]"
    steps: "[(spare[i] + (strides[i] - 1 if ceil_mode else 0)) // strides[i] for i in range(2)]"
  inputs:
    x: >
      [between(1, 2) if width else 0, min(channels, 65) if width < 17 else 2,
      max(kernel_size[0] - 2 * paddings[0], 1) + between(0, 3),
      max(kernel_size[1] - 2 * paddings[1], 1) + min(max(width - 1, 0), 1024)]
  draw:
    kernel_size: "[one_of(1, 2, 2, 3, 3, 4) for i in range(2)]"
    strides: "[one_of(1, 2, 2, 3) for i in range(2)]"
    paddings: "[between(0, length // 2) for length in kernel_size]"
  requires: ["rank(x) == 4", "min(kernel_size) > 0 and min(strides) > 0", "spare[0] >= 0 and spare[1] >= 0"]
  unspecified:
    - rank(x) == 3 or 0 in x[1:]
    - len(kernel_size) != 2 or len(strides) != 2 or len(paddings) != 2
    - any(paddings[i] < 0 or paddings[i] > max(kernel_size[i] // 2, 0) for i in range(2))
    - ceil_mode and min(strides) > 0 and any(spare[i] < 0 <= steps[i] for i in range(2))
    - ceil_mode and min(strides) > 0 and any(steps[i] * strides[i] >= x[i + 2] + paddings[i] for i in range(2))
  shape: "[x[0], x[1], steps[0] + 1, steps[1] + 1]"
  reference: windows.max_pool
  accuracy: exact
  backward: max_pool2d_grad
  kinks: ties(x)
  legacy_names: {x: X, kernel_size: ksize, out: Out}
- op: rotary_embedding
  doc: >
    Rotates pairs (a, b) of x [batch, heads, length, width] to (a cos - b sin, b cos + a sin). A pair is element i of each
    half, or if interleaved two neighbours. The tables cos and sin are [length, width / 2], and need no gradient.
  args: (Tensor x, Tensor cos, Tensor sin, bool interleaved = false)
  output: Tensor(out)
  dtypes: [float]
  let:
    angle: "[..., [i // 2 if interleaved else i % cos[1] for i in range(x[3])]]"
    partner: "[..., [i + 1 - i % 2 * 2 if interleaved else (i + cos[1]) % x[3] for i in range(x[3])]]"
  inputs:
    x: "[between(1, 2), between(1, 2), min(places, 1025), 2 * min(pairs, 257)]"
    cos: {shape: "[x[2], x[3] // 2]", range: [-1, 1]}
    sin: {shape: cos, range: [-1, 1]}
  requires: ["rank(x) == 4", "cos == sin", "rank(cos) == 2 and cos[0] == x[2] and 2 * cos[1] == x[3]"]
  unspecified: x[3] == 0
  shape: x
  reference: network.rotary_embedding
  accuracy:
    scale: abs(x * cos[angle]) + abs(x[partner] * sin[angle]) + smallest_normal * (1 + narrowing / eps)
  backward: rotary_embedding_grad
  singular: {cos: true, sin: true}
- op: swiglu
  doc: silu(x) * y, that is x * sigmoid(x) * y, for equal shapes.
  args: (Tensor x, Tensor y)
  output: Tensor(out)
  dtypes: [float]
  elementwise: true
  requires: x == y
  shape: x
  reference: network.swiglu
  accuracy:
    scale: abs(out) * (1 + max(-x, 0)) + smallest_normal * abs(y) * (1 + min(max(-x, 0), 1000) * narrowing / eps)
    intermediates: x * y * narrowing
  unjudged: x == -inf or isinf(y) and min(exp(x), abs(x)) < 4 * smallest_normal
  backward: swiglu_grad
  gradient_floor: smallest_normal * (1 + abs(y)) * (1 + min(max(-x, 0), 1000) * narrowing / eps)
- op: batch_norm
  doc: >
    x is [batch, channels, ...]. Each channel is normalised by the running statistics, or in training by its own mean
    and biased variance. The running ones are not updated, and need no gradient. mean and variance are those used.
  args: >
    (Tensor x, Tensor running_mean, Tensor running_var, Tensor weight, Tensor bias,
    bool training = false, float epsilon = 1e-5)
  output: Tensor(out), Tensor(mean), Tensor(variance)
  optional: weight, bias
  intermediate: mean, variance
  dtypes: [float]
  let:
    count: x[0] * numel(x[2:]) if training else 1
    by_channel: "[..., *[none for length in x[2:]]]"
  inputs:
    x: "[n, channels, *one_of([], [length()], [2, between(1, 3)], [between(1, 2), 2], [2, 1, 2])]"
    running_mean: [channels]
    running_var: {shape: [channels], range: [0, inf]}
    weight: [channels]
    bias: [channels]
  draw:
    epsilon: [1e-5, 1e-6, 0.01]
  requires:
    - rank(x) >= 2
    - running_mean == x[1:2] and running_var == x[1:2]
    - weight is none or weight == x[1:2]
    - bias is none or bias == x[1:2]
  unspecified: ["x[1] == 0", "count == 0"]
  may_refuse: training and count == 1
  shape: {out: x, mean: "x[1:2]", variance: "x[1:2]"}
  out_dtype:
    mean: float64 if x == float64 else float32
    variance: float64 if x == float64 else float32
  reference: norm.batch_norm
  accuracy:
    out:
      scale: >
        ((abs(mean) + (sqrt(variance) if training else 0) + smallest_normal) / sqrt(variance + epsilon))[by_channel]
        * (1 + training * abs(x - mean[by_channel]) / sqrt(variance[by_channel] + epsilon))
        * (1 if weight is none else abs(weight[by_channel]))
        + abs(out) + (0 if bias is none else abs(bias[by_channel]))
        + smallest_normal * (1 + abs(x) + abs(mean[by_channel]) + (0 if weight is none else abs(weight[by_channel])))
      length: count
      intermediates:
        - 4 * count * (variance + (4 * eps * mean) ** 2)[by_channel] * narrowing if training else 0
        - >
          (1 + abs(x) + abs(mean[by_channel])) * max(1 / sqrt(variance[by_channel] + epsilon), 1)
          * (1 if weight is none else max(abs(weight[by_channel]), 1)) * narrowing
    mean:
      scale: abs(mean) + sqrt(variance) + smallest_normal
      length: count
      intermediates: count * (abs(mean) + sqrt(variance))
    variance:
      scale: variance + abs(mean) * sqrt(variance) + mean ** 2 * eps * (1 + count / 2) + smallest_normal / eps
      length: count
      intermediates: 4 * count * (variance + (4 * eps * mean) ** 2)
  unjudged:
    out: weight is not none and isinf(weight[by_channel])
    mean: isnan(variance)
  backward: batch_norm_grad
  singular: {running_mean: true, running_var: true}
- op: group_norm
  doc: >
    x is [batch, channels, ...]. Each sample's groups of neighbouring channels are normalised as by layer_norm.
    The optional weight and bias are by channel.
  args: (Tensor x, Tensor weight, Tensor bias, float epsilon = 1e-5, int groups = 1)
  output: Tensor(out), Tensor(mean), Tensor(variance)
  optional: weight, bias
  intermediate: mean, variance
  dtypes: [float]
  let:
    count: numel(x[1:]) // groups
    by_channel: "[..., *[none for length in x[2:]]]"
    by_group: "[..., [channel * groups // x[1] for channel in range(x[1])], *by_channel[1:]]"
  inputs:
    x: "[between(1, 2) if width else 0, groups * min(members, 65), *one_of([], [], [2], [1, 2]), width or 2]"
    weight: x[1:2]
    bias: x[1:2]
  draw:
    epsilon: [1e-5, 1e-6, 0.01]
    groups: one_of(1, 2, 2, 3)
  requires:
    - rank(x) >= 2
    - groups > 0 and x[1] % groups == 0
    - weight is none or weight == x[1:2]
    - bias is none or bias == x[1:2]
  unspecified: 0 in x[1:]
  shape: {out: x, mean: "[x[0], groups]", variance: "[x[0], groups]"}
  out_dtype:
    mean: float64 if x == float64 else float32
    variance: float64 if x == float64 else float32
  reference: norm.group_norm
  accuracy:
    out:
      scale: >
        ((abs(mean) + sqrt(variance) + smallest_normal) / sqrt(variance + epsilon))[by_group]
        * (1 + abs(x - mean[by_group]) / sqrt(variance[by_group] + epsilon))
        * (1 if weight is none else abs(weight[by_channel]))
        + abs(out) + (0 if bias is none else abs(bias[by_channel]))
        + smallest_normal * (1 + abs(x) + abs(mean[by_group]) + (0 if weight is none else abs(weight[by_channel])))
      length: count
      intermediates:
        - 4 * count * (variance + (4 * eps * mean) ** 2)[by_group] * narrowing
        - >
          (1 + abs(x) + abs(mean[by_group])) * max(1 / sqrt(variance[by_group] + epsilon), 1)
          * (1 if weight is none else max(abs(weight[by_channel]), 1)) * narrowing
    mean:
      scale: abs(mean) + sqrt(variance) + smallest_normal
      length: count
      intermediates: count * (abs(mean) + sqrt(variance))
    variance:
      scale: variance + abs(mean) * sqrt(variance) + mean ** 2 * eps * (1 + count / 2) + smallest_normal / eps
      length: count
      intermediates: 4 * count * (variance + (4 * eps * mean) ** 2)
  unjudged:
    out: weight is not none and isinf(weight[by_channel])
    mean: isnan(variance)
  backward: group_norm_grad
  legacy_names: {x: X, weight: Scale, bias: Bias, out: Y, mean: Mean, variance: Variance}
- op: layer_norm
  doc: (x - mean) / sqrt(variance + epsilon) along the last axis, times an optional weight, plus an optional bias.
  args: (Tensor x, Tensor weight, Tensor bias, float epsilon = 1e-5)
  output: Tensor(out), Tensor(mean), Tensor(variance)
  optional: weight, bias
  intermediate: mean, variance
  dtypes: [float]
  let:
    count: x[-1]
  inputs:
    x: "[*batch, n]"
    weight: [n]
    bias: [n]
  draw:
    epsilon: [1e-5, 1e-6, 0.01]
  requires: ["rank(x) >= 1", "weight is none or weight == x[-1:]", "bias is none or bias == x[-1:]"]
  unspecified: x[-1] == 0
  shape: {out: x, mean: "x[:-1]", variance: "x[:-1]"}
  out_dtype:
    mean: float64 if x == float64 else float32
    variance: float64 if x == float64 else float32
  reference: norm.layer_norm
  accuracy:
    out:
      scale: >
        (abs(mean[..., none]) + sqrt(variance[..., none]) + smallest_normal) / sqrt(variance[..., none] + epsilon)
        * (1 + abs(x - mean[..., none]) / sqrt(variance[..., none] + epsilon)) * (1 if weight is none else abs(weight))
        + abs(out) + (0 if bias is none else abs(bias))
        + smallest_normal * (1 + abs(x) + abs(mean[..., none]) + (0 if weight is none else abs(weight)))
      length: count
      intermediates:
        - 4 * count * (variance + (4 * eps * mean) ** 2)[..., none] * narrowing
        - >
          (1 + abs(x) + abs(mean[..., none])) * max(1 / sqrt(variance[..., none] + epsilon), 1)
          * (1 if weight is none else max(abs(weight), 1)) * narrowing
    mean:
      scale: abs(mean) + sqrt(variance) + smallest_normal
      length: count
      intermediates: count * (abs(mean) + sqrt(variance))
    variance:
      scale: variance + abs(mean) * sqrt(variance) + mean ** 2 * eps * (1 + count / 2) + smallest_normal / eps
      length: count
      intermediates: 4 * count * (variance + (4 * eps * mean) ** 2)
  unjudged:
    out: weight is not none and isinf(weight)
    mean: isnan(variance)
  backward: layer_norm_grad
  legacy_names: {x: X, weight: Scale, bias: Bias, out: Y, mean: Mean, variance: Variance}
- op: rms_norm
  doc: x over its root mean square along the last axis, times an optional weight. inv_var is 1 over that root.
  args: (Tensor x, Tensor weight, float epsilon = 1e-6)
  output: Tensor(out), Tensor(inv_var)
  optional: weight
  intermediate: inv_var
  dtypes: [float]
  inputs:
    x: "[*batch, n]"
    weight: [n]
  draw:
    epsilon: [1e-6, 1e-5, 0.01]
  requires: ["rank(x) >= 1", "weight is none or weight == x[-1:]"]
  unspecified: x[-1] == 0
  shape: {out: x, inv_var: "x[:-1]"}
  out_dtype: {inv_var: float64 if x == float64 else float32}
  reference: norm.rms_norm
  accuracy:
    out:
      scale: abs(out) + smallest_normal * (1 if weight is none else abs(weight))
      length: x[-1]
      intermediates: ["sum(x * x, -1) * narrowing", "0 if weight is none else x * weight * narrowing"]
    inv_var:
      scale: abs(inv_var)
      length: x[-1]
      intermediates: sum(x * x, -1)
  backward: rms_norm_grad
- op: argmax
  doc: >
    The index of a largest element along an axis, or with flatten among all elements in row-major order.
    Of tied elements, any may be chosen. A NaN may be chosen or passed over.
  aliases: [arg_max]
  args: (Tensor x, int axis = -1, bool keepdim = false, bool flatten = false)
  output: Tensor(out)
  dtypes: [float, int]
  draw:
    axis: -1 if flatten else axis_of(x)
  requires: ["flatten or in_rank(x, axis)", "(numel(x) if flatten else x[axis]) > 0"]
  unspecified: ["rank(x) == 0 and not flatten", "flatten and axis != -1"]
  shape: reduce(x, [] if flatten else axis, keepdim)
  out_dtype: int64
  reference: order.argmax
  accuracy: exact
  unjudged: true
  verify: order.verify_argmax
  legacy_names: {x: X, keepdim: keepdims, out: Out}
- op: argmin
  doc: >
    The index of a smallest element along an axis, or with flatten among all elements in row-major order.
    Of tied elements, any may be chosen. A NaN may be chosen or passed over.
  aliases: [arg_min]
  args: (Tensor x, int axis = -1, bool keepdim = false, bool flatten = false)
  output: Tensor(out)
  dtypes: [float, int]
  draw:
    axis: -1 if flatten else axis_of(x)
  requires: ["flatten or in_rank(x, axis)", "(numel(x) if flatten else x[axis]) > 0"]
  unspecified: ["rank(x) == 0 and not flatten", "flatten and axis != -1"]
  shape: reduce(x, [] if flatten else axis, keepdim)
  out_dtype: int64
  reference: order.argmin
  accuracy: exact
  unjudged: true
  verify: order.verify_argmin
  legacy_names: {x: X, keepdim: keepdims, out: Out}
- op: argsort
  doc: The indices that put x in order along an axis. Ties keep their order only if stable. Where NaN goes is open.
  args: (Tensor x, int axis = -1, bool descending = false, bool stable = false)
  output: Tensor(out)
  dtypes: [float, int]
  draw: {axis: axis_of(x)}
  requires: in_rank(x, axis)
  unspecified: rank(x) == 0
  shape: x
  out_dtype: int64
  reference: order.argsort
  accuracy: exact
  unjudged: true
  verify: order.verify_argsort
  legacy_names: {x: X, out: Indices}
- op: kthvalue
  doc: The k-th smallest element along an axis, counted from 1, and its index. Of tied elements, any may be chosen.
  args: (Tensor x, int k = 1, int axis = -1, bool keepdim = false)
  output: Tensor(out), Tensor(indices)
  dtypes: [float, int]
  draw:
    axis: axis_of(x)
    k: one_of(1, x[axis], between(1, x[axis]), between(1, x[axis]))
  requires: ["in_rank(x, axis)", "k >= 1", "k <= x[axis]"]
  unspecified: rank(x) == 0
  shape: reduce(x, axis, keepdim)
  out_dtype: {indices: int64}
  reference: order.kthvalue
  functions: order.is_inside_a_tie
  accuracy: exact
  unjudged:
    out: any(isnan(x), axis)
    indices: true
  verify: order.verify_kthvalue
  backward: kthvalue_grad
  kinks: ties(x)
  singular: is_inside_a_tie(x, k, axis)
  legacy_names: {x: X, out: Out, indices: Indices}
- op: searchsorted
  doc: >
    For each value, how many elements of an ascending sequence lie below it; with right, below it or at it.
    There is one sequence for all the values, or one for each row of them.
  args: (Tensor sorted_sequence, Tensor values, bool out_int32 = false, bool right = false)
  output: Tensor(out)
  dtypes: [float, int]
  inputs:
    sorted_sequence: {shape: "[*batch, n]", sorted: true}
    values: "[*sorted_sequence[:-1], m] if rank(sorted_sequence) > 1 else one_of([m], [m], [k, m], [])"
  requires:
    - rank(sorted_sequence) >= 1
    - rank(sorted_sequence) <= 1 or sorted_sequence[:-1] == values[:-1]
  shape: values
  out_dtype: int32 if out_int32 else int64
  reference: order.searchsorted
  accuracy: exact
  unjudged: isnan(values) or any(isnan(sorted_sequence), -1)
  legacy_names: {sorted_sequence: SortedSequence, values: Values, out: Out}
- op: sort
  doc: x in order along an axis. Where NaN goes is open, but none may be lost, and the numbers must still be in order.
  args: (Tensor x, int axis = -1, bool descending = false)
  output: Tensor(out)
  dtypes: [float, int]
  draw: {axis: axis_of(x)}
  requires: in_rank(x, axis)
  unspecified: rank(x) == 0
  shape: x
  reference: order.sort
  accuracy: exact
  unjudged: any(isnan(x), axis)
  verify: order.verify_sort
  backward: sort_grad
  kinks: ties(x)
- op: topk
  doc: The k largest or smallest elements along an axis, and their indices. Of tied elements, any may be chosen.
  aliases: [top_k_v2]
  args: (Tensor x, int k = 1, int axis = -1, bool largest = true, bool sorted = true)
  output: Tensor(out), Tensor(indices)
  dtypes: [float, int]
  draw:
    axis: axis_of(x)
    k: one_of(1, x[axis], between(1, x[axis]), between(1, x[axis]))
  requires: ["in_rank(x, axis)", "k >= 0", "k <= x[axis]"]
  unspecified: ["rank(x) == 0", "k == 0"]
  shape: replace(x, axis, k)
  out_dtype: {indices: int64}
  reference: order.topk
  accuracy: exact
  unjudged:
    out: not sorted or any(isnan(x), axis)
    indices: true
  verify: order.verify_topk
  backward: topk_grad
  kinks: ties(x)
  legacy_names: {x: X, out: Out, indices: Indices}
- op: all
  doc: Whether every element is nonzero, over the given axes, or over all if none is given. NaN is nonzero.
  aliases: [reduce_all]
  args: (Tensor x, int64_t[] axis = {}, bool keepdim = false)
  output: Tensor(out)
  dtypes: [all]
  draw:
    axis: distinct_axes(x, 0)
  requires: ["in_rank(x, axis)", "distinct(x, axis)"]
  unspecified: rank(x) == 0 and len(axis) > 0
  shape: reduce(x, axis, keepdim)
  reference: reduction.every
  out_dtype: bool
  accuracy: exact
  legacy_names: {x: X, axis: dim, keepdim: keep_dim, out: Out}
- op: any
  doc: Whether some element is nonzero, over the given axes, or over all if none is given. NaN is nonzero.
  aliases: [reduce_any]
  args: (Tensor x, int64_t[] axis = {}, bool keepdim = false)
  output: Tensor(out)
  dtypes: [all]
  draw:
    axis: distinct_axes(x, 0)
  requires: ["in_rank(x, axis)", "distinct(x, axis)"]
  unspecified: rank(x) == 0 and len(axis) > 0
  shape: reduce(x, axis, keepdim)
  reference: reduction.some
  out_dtype: bool
  accuracy: exact
  legacy_names: {x: X, axis: dim, keepdim: keep_dim, out: Out}
- op: frobenius_norm
  doc: The root of the sum of squared sizes over the given axes, or over all if none is given.
  args: (Tensor x, int64_t[] axis = {}, bool keepdim = false)
  output: Tensor(out)
  dtypes: [float, complex]
  let:
    count: numel(lengths(x, axis) or x)
  draw:
    axis: distinct_axes(x, 0)
  requires: ["in_rank(x, axis)", "distinct(x, axis)"]
  unspecified: rank(x) == 0 and len(axis) > 0
  shape: reduce(x, axis, keepdim)
  reference: reduction.frobenius_norm
  out_dtype: real(x)
  accuracy:
    scale: out
    length: count
    intermediates: sum(abs(x) ** 2, axis) * narrowing
  unjudged: >
    0 < sum(abs(x) ** 2, axis) < count * smallest_normal * narrowing / eps
    or any(isinf(x), axis) and any(isnan(x), axis)
  backward: frobenius_norm_grad
  singular: out == 0
- op: logsumexp
  doc: log(sum(exp(x))) over the given axes, or over all if none is given, without overflow.
  args: (Tensor x, int64_t[] axis = {}, bool keepdim = false)
  output: Tensor(out)
  dtypes: [float]
  let:
    count: numel(lengths(x, axis) or x)
  draw:
    axis: distinct_axes(x, 0)
  requires: ["in_rank(x, axis)", "distinct(x, axis)"]
  unspecified: rank(x) == 0 and len(axis) > 0
  shape: reduce(x, axis, keepdim)
  reference: reduction.logsumexp
  may_refuse: count == 0
  accuracy: {scale: 1 + abs(out), length: count}
  backward: logsumexp_grad
- op: max
  doc: The largest element over the given axes, or over all if none is given; NaN if any is NaN.
  aliases: [reduce_max]
  args: (Tensor x, int64_t[] axis = {}, bool keepdim = false)
  output: Tensor(out)
  dtypes: [float, int]
  draw:
    axis: distinct_axes(x, 0)
  requires: ["in_rank(x, axis)", "distinct(x, axis)"]
  unspecified: ["rank(x) == 0 and len(axis) > 0", "0 in (lengths(x, axis) or x)"]
  shape: reduce(x, axis, keepdim)
  reference: reduction.largest
  conventions: {unshared-ties: reduction.largest_unshared}
  accuracy: exact
  backward: max_grad
  kinks: ties(x)
  legacy_names: {x: X, axis: dim, keepdim: keep_dim, out: Out}
- op: mean
  doc: The mean over the given axes, or over all if none is given. That of no elements is NaN.
  aliases: [reduce_mean]
  args: (Tensor x, int64_t[] axis = {}, bool keepdim = false)
  output: Tensor(out)
  dtypes: [float, complex]
  let:
    count: numel(lengths(x, axis) or x)
  draw:
    axis: distinct_axes(x, 0)
  requires: ["in_rank(x, axis)", "distinct(x, axis)"]
  unspecified: rank(x) == 0 and len(axis) > 0
  shape: reduce(x, axis, keepdim)
  reference: reduction.mean
  conventions: {empty-mean-is-zero: reduction.mean_or_zero}
  accuracy: {model: sum, length: count}
  unjudged: sum(abs(x) if isfinite(x) else 0, axis) * narrowing > largest * (1 - 4 * eps)
  backward: mean_grad
  legacy_names: {x: X, axis: dim, keepdim: keep_dim, out: Out}
- op: min
  doc: The smallest element over the given axes, or over all if none is given; NaN if any is NaN.
  aliases: [reduce_min]
  args: (Tensor x, int64_t[] axis = {}, bool keepdim = false)
  output: Tensor(out)
  dtypes: [float, int]
  draw:
    axis: distinct_axes(x, 0)
  requires: ["in_rank(x, axis)", "distinct(x, axis)"]
  unspecified: ["rank(x) == 0 and len(axis) > 0", "0 in (lengths(x, axis) or x)"]
  shape: reduce(x, axis, keepdim)
  reference: reduction.smallest
  conventions: {unshared-ties: reduction.smallest_unshared}
  accuracy: exact
  backward: min_grad
  kinks: ties(x)
  legacy_names: {x: X, axis: dim, keepdim: keep_dim, out: Out}
- op: p_norm
  doc: >
    sum(abs(x) ** porder) ** (1 / porder) over the given axes, or over all if none is given.
    An order of inf gives the largest size, -inf the smallest, and 0 the number of elements that are not zero.
  args: (Tensor x, float porder = 2, int64_t[] axis = {}, bool keepdim = false)
  output: Tensor(out)
  dtypes: [float]
  let:
    count: numel(lengths(x, axis) or x)
    is_power: porder not in [0, 1, inf, -inf]
  draw:
    axis: distinct_axes(x, 0)
    porder: [2, 1, 3, 1.5, 0.5, 0, inf, -inf]
  requires: ["in_rank(x, axis)", "distinct(x, axis)"]
  unspecified: ["rank(x) == 0 and len(axis) > 0", "abs(porder) == inf and count == 0"]
  shape: reduce(x, axis, keepdim)
  reference: reduction.p_norm
  accuracy:
    scale: out * (1 + (abs(log(out)) * min(1, 2 ** -23 / eps) if is_power and porder != 2 else 0))
    length: count
    intermediates: sum(abs(x) ** porder, axis) * narrowing if is_power or porder == 1 else 0
  unjudged: >
    is_power and (0 < sum(abs(x) ** porder, axis) < count * smallest_normal * narrowing / eps
    or any(isinf(x), axis) and any(isnan(x), axis))
  backward: p_norm_grad
  kinks: [x == 0, ties(x)]
  singular: porder != 1 and any(out == 0) or porder < 1 and any(x == 0)
- op: prod
  doc: The product over the given axes, or over all if none is given. Integers multiply to int64.
  aliases: [reduce_prod]
  args: (Tensor x, int64_t[] axis = {}, bool keepdim = false)
  output: Tensor(out)
  dtypes: [float, int, complex]
  let:
    count: numel(lengths(x, axis) or x)
  draw:
    axis: distinct_axes(x, 0)
  requires: ["in_rank(x, axis)", "distinct(x, axis)"]
  unspecified: rank(x) == 0 and len(axis) > 0
  shape: reduce(x, axis, keepdim)
  reference: reduction.product
  out_dtype: int64 if is_integer(x) else x
  accuracy: {scale: abs(out), length: count, underflows: true}
  unjudged: >
    not is_integer(x) and (is_complex(x) and not all(isfinite(x), axis)
    or sum(log(abs(x)) if 1 < abs(x) < inf else 0, axis) > log(largest / narrowing) - (1 if count > 1 else -1)
    or sum(log(abs(x)) if 0 < abs(x) < 1 else 0, axis) < log(4 * smallest_normal * narrowing) and any(abs(x) > 1, axis))
  backward: prod_grad
  singular: sum(log(abs(x)) if 0 < abs(x) < 1 else 0, axis) < log(4 * smallest_normal)
  legacy_names: {x: X, axis: dim, keepdim: keep_dim, out: Out}
- op: sum
  doc: The sum over the given axes, or over all if none is given. Integers and booleans sum to int64.
  aliases: [reduce_sum]
  args: (Tensor x, int64_t[] axis = {}, bool keepdim = false)
  output: Tensor(out)
  dtypes: [all]
  draw:
    axis: distinct_axes(x, 0)
  requires: ["in_rank(x, axis)", "distinct(x, axis)"]
  unspecified: rank(x) == 0 and len(axis) > 0
  shape: reduce(x, axis, keepdim)
  out_dtype: int64 if is_integer(x) else x
  reference: reduction.total
  accuracy:
    model: sum
    length: numel(lengths(x, axis) or x)
    componentwise: true
  backward: sum_grad
  legacy_names: {x: X, axis: dim, keepdim: keep_dim, out: Out}
  extra: (bool use_mkldnn = false)
- op: var
  doc: The variance over the given axes, or over all if none is given. If unbiased, it divides by one less than the count.
  args: (Tensor x, int64_t[] axis = {}, bool unbiased = true, bool keepdim = false)
  output: Tensor(out)
  dtypes: [float]
  let:
    count: numel(lengths(x, axis) or x)
  draw:
    axis: distinct_axes(x, 0)
  requires: ["in_rank(x, axis)", "distinct(x, axis)"]
  unspecified: rank(x) == 0 and len(axis) > 0
  shape: reduce(x, axis, keepdim)
  reference: reduction.variance
  accuracy:
    scale: >
      2 * sum((x - sum(x, axis) / count) ** 2, axis) / count + smallest_normal * narrowing / eps
      + abs(sum(x, axis) / count) * sqrt(sum((x - sum(x, axis) / count) ** 2, axis) / count)
      + (sum(x, axis) / count) ** 2 * (eps + count * min(eps, 2 ** -23) / 2)
    length: count
    intermediates: 4 * sum((abs(x - sum(x, axis) / count) + 4 * eps * abs(x)) ** 2, axis) * narrowing
  backward: var_grad
- op: cummax
  doc: The running maximum along an axis, NaN from the first NaN on, and its index. Of tied elements, any may be named.
  args: (Tensor x, int axis = -1)
  output: Tensor(out), Tensor(indices)
  intermediate: indices
  dtypes: [float, int]
  draw: {axis: axis_of(x)}
  requires: in_rank(x, axis)
  unspecified: rank(x) == 0
  shape: x
  out_dtype: {indices: int64}
  reference: scan.cummax
  accuracy: exact
  unjudged: {indices: true}
  verify: scan.verify_cummax
  backward: cummax_grad
  kinks: ties(x)
- op: cumprod
  doc: >
    The running product along an axis. With exclusive an element is left out of its own product, and with reverse the
    product runs from the end. Integers multiply to int64.
  args: (Tensor x, int dim = -1, bool exclusive = false, bool reverse = false)
  output: Tensor(out)
  dtypes: [float, int, complex]
  draw: {dim: axis_of(x)}
  requires: in_rank(x, dim)
  unspecified: rank(x) == 0
  shape: x
  out_dtype: int64 if is_integer(x) else x
  reference: scan.cumprod
  functions: scan.product_leaves_range
  accuracy:
    model: formula
    scale: abs(out)
    length: x[dim]
  unjudged: >
    not is_integer(x) and product_leaves_range(x, dim, exclusive, reverse,
    smallest_normal / eps if is_complex(x) else smallest_normal, largest)
  backward: cumprod_grad
  legacy_names: {x: X, out: Out}
- op: cumsum
  doc: >
    The running sum along an axis, or with flatten along all elements in row-major order. With exclusive an element is
    left out of its own sum, and with reverse the sum runs from the end. Integers and booleans sum to int64.
  args: (Tensor x, int axis = -1, bool flatten = false, bool exclusive = false, bool reverse = false)
  output: Tensor(out)
  dtypes: [all]
  draw:
    axis: -1 if flatten else axis_of(x)
  requires: flatten or in_rank(x, axis)
  unspecified: ["rank(x) == 0 and not flatten", "flatten and axis != -1"]
  shape: "[numel(x)] if flatten else x"
  out_dtype: int64 if is_integer(x) else x
  reference: scan.cumsum
  accuracy:
    model: sum
    length: numel(x) if flatten else x[axis]
    componentwise: true
  backward: cumsum_grad
  legacy_names: {x: X, out: Out}
- op: logcumsumexp
  doc: >
    The logarithm of the running sum of exp(x) along an axis, or with flatten along all elements in row-major order.
    With reverse the sum runs from the end.
  args: (Tensor x, int axis = -1, bool flatten = false, bool reverse = false)
  output: Tensor(out)
  dtypes: [float]
  draw:
    axis: -1 if flatten else axis_of(x)
  requires: flatten or in_rank(x, axis)
  unspecified: ["rank(x) == 0 and not flatten", "flatten and axis != -1"]
  shape: "[numel(x)] if flatten else x"
  reference: scan.logcumsumexp
  accuracy:
    model: formula
    scale: 1 + abs(out)
    length: numel(x) if flatten else x[axis]
  backward: logcumsumexp_grad
  legacy_names: {x: X, out: Out}
- op: abs
  doc: The absolute value, or the modulus of a complex number.
  args: (Tensor x)
  output: Tensor(out)
  dtypes: [float, signed, complex]
  elementwise: true
  shape: x
  reference: unary.abs
  precise: precise.abs
  out_dtype: real(x)
  accuracy:
    model: arithmetic
    ulps: 4 if is_complex(x) else 0
  inplace: (x -> out)
  backward: abs_grad
  kinks: x == 0
  legacy_names: {x: X, out: Out}
- op: acos
  doc: The inverse cosine; NaN outside -1 to 1.
  aliases: [arccos]
  args: (Tensor x)
  output: Tensor(out)
  dtypes: [float]
  elementwise: true
  shape: x
  lod: x
  reference: unary.acos
  precise: precise.acos
  accuracy: function
  inplace: (x -> out)
  backward: acos_grad
  singular: abs(x) == 1
  legacy_names: {x: X, out: Out}
- op: acosh
  doc: The inverse hyperbolic cosine; NaN below 1.
  aliases: [arccosh]
  args: (Tensor x)
  output: Tensor(out)
  dtypes: [float]
  elementwise: true
  shape: x
  lod: x
  reference: unary.acosh
  precise: precise.acosh
  accuracy: function
  inplace: (x -> out)
  backward: acosh_grad
  singular: x == 1
  legacy_names: {x: X, out: Out}
- op: angle
  doc: The argument of a complex number, from -pi to pi; for a real one 0 or pi.
  args: (Tensor x)
  output: Tensor(out)
  dtypes: [float, complex]
  elementwise: true
  shape: x
  reference: unary.angle
  precise: precise.angle
  out_dtype: real(x)
  accuracy: function
  unjudged: not is_complex(x) and x == 0
  backward: angle_grad
  singular: imag(x) == 0 and real(x) <= 0 if is_complex(x) else x == 0
  legacy_names: {x: X, out: Out}
- op: asin
  doc: The inverse sine; NaN outside -1 to 1.
  aliases: [arcsin]
  args: (Tensor x)
  output: Tensor(out)
  dtypes: [float]
  elementwise: true
  shape: x
  lod: x
  reference: unary.asin
  precise: precise.asin
  accuracy: function
  inplace: (x -> out)
  backward: asin_grad
  singular: abs(x) == 1
  legacy_names: {x: X, out: Out}
- op: asinh
  doc: The inverse hyperbolic sine.
  aliases: [arcsinh]
  args: (Tensor x)
  output: Tensor(out)
  dtypes: [float]
  elementwise: true
  shape: x
  lod: x
  reference: unary.asinh
  precise: precise.asinh
  accuracy: function
  inplace: (x -> out)
  backward: asinh_grad
  legacy_names: {x: X, out: Out}
- op: atan
  doc: The inverse tangent.
  aliases: [arctan]
  args: (Tensor x)
  output: Tensor(out)
  dtypes: [float]
  elementwise: true
  shape: x
  lod: x
  reference: unary.atan
  precise: precise.atan
  accuracy: function
  inplace: (x -> out)
  backward: atan_grad
  legacy_names: {x: X, out: Out}
- op: atanh
  doc: The inverse hyperbolic tangent; NaN outside -1 to 1.
  aliases: [arctanh]
  args: (Tensor x)
  output: Tensor(out)
  dtypes: [float]
  elementwise: true
  shape: x
  lod: x
  reference: unary.atanh
  precise: precise.atanh
  accuracy: function
  inplace: (x -> out)
  backward: atanh_grad
  legacy_names: {x: X, out: Out}
- op: cast
  doc: x in another dtype. Floats are rounded to nearest, integers towards 0, and any value but 0 is true.
  args: (Tensor x, DataType dtype)
  output: Tensor(out)
  dtypes: [bool, int, float]
  elementwise: true
  draw:
    dtype: [float32, float64, float16, bfloat16, int64, int32, int16, int8, uint8, bool]
  shape: x
  lod: x
  reference: unary.cast
  out_dtype: dtype
  accuracy: copy
  unjudged: >
    dtype in ['float16', 'bfloat16'] and rounded(x, 'float32') != x
    and rounded(x * (1 - 2 ** -23), dtype) < rounded(x * (1 + 2 ** -23), dtype)
  view: (x -> out)
  backward: cast_grad
  legacy_names: {x: X, out: Out}
- op: ceil
  doc: The smallest whole number that is at least x.
  args: (Tensor x)
  output: Tensor(out)
  dtypes: [float]
  elementwise: true
  shape: x
  lod: x
  reference: unary.ceil
  precise: precise.ceil
  accuracy: exact
  inplace: (x -> out)
  backward: ceil_grad
  singular: x == floor(x) or abs(x) > 2 ** (16 if order == 1 else 10)
  legacy_names: {x: X, out: Out}
- op: conj
  doc: The complex conjugate; a real x itself.
  args: (Tensor x)
  output: Tensor(out)
  dtypes: [float, complex]
  elementwise: true
  shape: x
  lod: x
  reference: unary.conj
  precise: precise.conj
  accuracy: exact
  view: (x -> out)
  backward: conj_grad
  legacy_names: {x: X, out: Out}
- op: cos
  doc: The cosine of x radians.
  args: (Tensor x)
  output: Tensor(out)
  dtypes: [float]
  elementwise: true
  shape: x
  lod: x
  reference: unary.cos
  precise: precise.cos
  accuracy: function
  inplace: (x -> out)
  backward: cos_grad
  singular: abs(x) > 2 ** (20 if order == 1 else 10)
  legacy_names: {x: X, out: Out}
- op: cosh
  doc: The hyperbolic cosine.
  args: (Tensor x)
  output: Tensor(out)
  dtypes: [float]
  elementwise: true
  shape: x
  lod: x
  reference: unary.cosh
  precise: precise.cosh
  accuracy: function
  inplace: (x -> out)
  backward: cosh_grad
  legacy_names: {x: X, out: Out}
- op: digamma
  doc: The derivative of lgamma.
  args: (Tensor x)
  output: Tensor(out)
  dtypes: [float]
  elementwise: true
  shape: x
  lod: x
  reference: unary.digamma
  precise: precise.digamma
  accuracy:
    model: function
    scale: 1 + log(1 + abs(x))
  unjudged: x <= 0 and x == floor(x)
  inplace: (x -> out)
  backward: digamma_grad
  singular: x < -2 ** (16 if order == 1 else 10)
  legacy_names: {x: X, out: Out}
- op: erf
  doc: The error function.
  args: (Tensor x)
  output: Tensor(out)
  dtypes: [float]
  elementwise: true
  shape: x
  lod: x
  reference: unary.erf
  precise: precise.erf
  accuracy: function
  inplace: (x -> out)
  backward: erf_grad
  legacy_names: {x: X, out: Out}
- op: erfinv
  doc: The inverse of the error function; NaN outside -1 to 1.
  args: (Tensor x)
  output: Tensor(out)
  dtypes: [float]
  elementwise: true
  shape: x
  lod: x
  reference: unary.erfinv
  precise: precise.erfinv
  accuracy: function
  inplace: (x -> out)
  backward: erfinv_grad
  legacy_names: {x: X, out: Out}
- op: exp
  doc: e to the power x.
  args: (Tensor x)
  output: Tensor(out)
  dtypes: [float, complex]
  elementwise: true
  shape: x
  lod: x
  reference: unary.exp
  precise: precise.exp
  accuracy:
    model: function
    underflows: true
  unjudged: is_complex(x) and (not isfinite(x) or abs(out) > largest)
  inplace: (x -> out)
  backward: exp_grad
  singular: abs(imag(x)) > 2 ** (20 if order == 1 else 10)
  gradient_floor: abs(out) / eps if abs(out) < smallest_normal else 0
  legacy_names: {x: X, out: Out}
- op: expm1
  doc: exp(x) - 1, precise near 0.
  args: (Tensor x)
  output: Tensor(out)
  dtypes: [float]
  elementwise: true
  shape: x
  lod: x
  reference: unary.expm1
  precise: precise.expm1
  accuracy: function
  inplace: (x -> out)
  backward: expm1_grad
  gradient_floor: 1
  legacy_names: {x: X, out: Out}
- op: floor
  doc: The largest whole number that is at most x.
  args: (Tensor x)
  output: Tensor(out)
  dtypes: [float]
  elementwise: true
  shape: x
  lod: x
  reference: unary.floor
  precise: precise.floor
  accuracy: exact
  inplace: (x -> out)
  backward: floor_grad
  singular: x == floor(x) or abs(x) > 2 ** (16 if order == 1 else 10)
  legacy_names: {x: X, out: Out}
- op: isfinite
  doc: Whether no part of x is NaN or infinite.
  aliases: [isfinite_v2]
  args: (Tensor x)
  output: Tensor(out)
  dtypes: [float, complex]
  elementwise: true
  shape: x
  reference: unary.isfinite
  precise: precise.isfinite
  out_dtype: bool
  accuracy: exact
  legacy_names: {x: X, out: Out}
- op: isinf
  doc: Whether x, or either part of it, is infinite.
  aliases: [isinf_v2]
  args: (Tensor x)
  output: Tensor(out)
  dtypes: [float, complex]
  elementwise: true
  shape: x
  reference: unary.isinf
  precise: precise.isinf
  out_dtype: bool
  accuracy: exact
  legacy_names: {x: X, out: Out}
- op: isnan
  doc: Whether x, or either part of it, is NaN.
  aliases: [isnan_v2]
  args: (Tensor x)
  output: Tensor(out)
  dtypes: [float, complex]
  elementwise: true
  shape: x
  reference: unary.isnan
  precise: precise.isnan
  out_dtype: bool
  accuracy: exact
  legacy_names: {x: X, out: Out}
- op: lgamma
  doc: The logarithm of the gamma function's absolute value; infinite at its poles.
  args: (Tensor x)
  output: Tensor(out)
  dtypes: [float]
  elementwise: true
  shape: x
  lod: x
  reference: unary.lgamma
  precise: precise.lgamma
  accuracy:
    model: function
    scale: max(1, abs(out)) * (1 if bits == 16 else 2)
  inplace: (x -> out)
  backward: lgamma_grad
  singular: x < -2 ** (16 if order == 1 else 10)
  gradient_floor: 1 + log(1 + abs(x))
  legacy_names: {x: X, out: Out}
- op: log
  doc: The natural logarithm; NaN below 0.
  args: (Tensor x)
  output: Tensor(out)
  dtypes: [float]
  elementwise: true
  shape: x
  lod: x
  reference: unary.log
  precise: precise.log
  accuracy: function
  inplace: (x -> out)
  backward: log_grad
  legacy_names: {x: X, out: Out}
- op: log10
  doc: The logarithm to base 10; NaN below 0.
  args: (Tensor x)
  output: Tensor(out)
  dtypes: [float]
  elementwise: true
  shape: x
  lod: x
  reference: unary.log10
  precise: precise.log10
  accuracy: function
  inplace: (x -> out)
  backward: log10_grad
  legacy_names: {x: X, out: Out}
- op: log1p
  doc: log(1 + x), precise near 0; NaN below -1.
  args: (Tensor x)
  output: Tensor(out)
  dtypes: [float]
  elementwise: true
  shape: x
  lod: x
  reference: unary.log1p
  precise: precise.log1p
  accuracy: function
  inplace: (x -> out)
  backward: log1p_grad
  legacy_names: {x: X, out: Out}
- op: log2
  doc: The logarithm to base 2; NaN below 0.
  args: (Tensor x)
  output: Tensor(out)
  dtypes: [float]
  elementwise: true
  shape: x
  lod: x
  reference: unary.log2
  precise: precise.log2
  accuracy: function
  inplace: (x -> out)
  backward: log2_grad
  legacy_names: {x: X, out: Out}
- op: logit
  doc: log(x / (1 - x)). A positive eps first holds x between eps and 1 - eps; else it is NaN outside 0 to 1.
  args: (Tensor x, float eps = 0)
  output: Tensor(out)
  dtypes: [float]
  elementwise: true
  draw:
    eps: [0, 0.000001, 0.01, 0.125]
  unspecified: not 0 <= eps < 0.5
  shape: x
  lod: x
  reference: unary.logit
  precise: precise.logit
  accuracy:
    model: formula
    scale: 1 + (1 / eps if eps > 0 else 0) * (x >= 1 - eps - 2 ** -precision)
  unjudged: 0 < eps < 2 ** -precision and x >= 1
  inplace: (x -> out)
  backward: logit_grad
  kinks: [x == eps, x == 1 - eps]
  legacy_names: {x: X, out: Out}
- op: reciprocal
  doc: 1 / x.
  args: (Tensor x)
  output: Tensor(out)
  dtypes: [float, complex]
  elementwise: true
  shape: x
  lod: x
  reference: unary.reciprocal
  precise: precise.reciprocal
  accuracy:
    model: arithmetic
    ulps: 4 if is_complex(x) else 2
  unjudged: is_complex(x) and not 4 / largest <= abs(x) <= largest / 4
  inplace: (x -> out)
  backward: reciprocal_grad
  legacy_names: {x: X, out: Out}
- op: round
  doc: The nearest whole number, or multiple of 10 ** -decimals; of two, the even one.
  args: (Tensor x, int decimals = 0)
  output: Tensor(out)
  dtypes: [float]
  elementwise: true
  let: {shift: 10.0 ** decimals}
  draw:
    decimals: [0, 1, 2, 3, -1, -2]
  shape: x
  lod: x
  reference: unary.round
  conventions: {round-half-away: unary.round_half_away}
  accuracy:
    model: arithmetic
    ulps: 0 if decimals == 0 else 4
    intermediates: [x * shift]
  unjudged: >
    decimals != 0 and abs(x * shift) < 1 / eps
    and abs(x * shift - floor(x * shift) - 0.5) <= 2 * eps * abs(x * shift)
  inplace: (x -> out)
  backward: round_grad
  singular: x * shift - floor(x * shift) == 0.5 or abs(x * shift) > 2 ** (16 if order == 1 else 10)
  legacy_names: {x: X, out: Out}
- op: rsqrt
  doc: 1 / sqrt(x).
  args: (Tensor x)
  output: Tensor(out)
  dtypes: [float]
  elementwise: true
  shape: x
  lod: x
  reference: unary.rsqrt
  precise: precise.rsqrt
  accuracy: function
  inplace: (x -> out)
  backward: rsqrt_grad
  legacy_names: {x: X, out: Out}
- op: sign
  doc: -1, 0 or 1.
  args: (Tensor x)
  output: Tensor(out)
  dtypes: [float, signed]
  elementwise: true
  shape: x
  lod: x
  reference: unary.sign
  precise: precise.sign
  accuracy: exact
  unjudged: isnan(x)
  inplace: (x -> out)
  backward: sign_grad
  singular: x == 0
  legacy_names: {x: X, out: Out}
- op: sin
  doc: The sine of x radians.
  args: (Tensor x)
  output: Tensor(out)
  dtypes: [float]
  elementwise: true
  shape: x
  lod: x
  reference: unary.sin
  precise: precise.sin
  accuracy: function
  inplace: (x -> out)
  backward: sin_grad
  singular: abs(x) > 2 ** (20 if order == 1 else 10)
  legacy_names: {x: X, out: Out}
- op: sinh
  doc: The hyperbolic sine.
  args: (Tensor x)
  output: Tensor(out)
  dtypes: [float]
  elementwise: true
  shape: x
  lod: x
  reference: unary.sinh
  precise: precise.sinh
  accuracy: function
  inplace: (x -> out)
  backward: sinh_grad
  legacy_names: {x: X, out: Out}
- op: sqrt
  doc: The square root. NaN below 0; on that cut, a complex root has the sign of x's imaginary zero.
  args: (Tensor x)
  output: Tensor(out)
  dtypes: [float, complex]
  elementwise: true
  shape: x
  lod: x
  reference: unary.sqrt
  precise: precise.sqrt
  accuracy: function
  unjudged: is_complex(x) and not isfinite(x)
  inplace: (x -> out)
  backward: sqrt_grad
  singular: imag(x) == 0 and real(x) <= 0
  legacy_names: {x: X, out: Out}
- op: square
  doc: x * x.
  args: (Tensor x)
  output: Tensor(out)
  dtypes: [float, int, complex]
  elementwise: true
  shape: x
  lod: x
  reference: unary.square
  precise: precise.square
  accuracy:
    model: arithmetic
    ulps: 4 if is_complex(x) else 2
  unjudged: is_complex(x) and (isinf(x) or abs(out) > largest)
  inplace: (x -> out)
  backward: square_grad
  legacy_names: {x: X, out: Out}
- op: tan
  doc: The tangent of x radians.
  args: (Tensor x)
  output: Tensor(out)
  dtypes: [float]
  elementwise: true
  shape: x
  lod: x
  reference: unary.tan
  precise: precise.tan
  accuracy: function
  inplace: (x -> out)
  backward: tan_grad
  singular: abs(x) > 2 ** (20 if order == 1 else 10)
  legacy_names: {x: X, out: Out}
- op: tanh
  doc: The hyperbolic tangent.
  args: (Tensor x)
  output: Tensor(out)
  dtypes: [float]
  elementwise: true
  shape: x
  lod: x
  reference: unary.tanh
  precise: precise.tanh
  accuracy: function
  inplace: (x -> out)
  backward: tanh_grad
  gradient_floor: order
  legacy_names: {x: X, out: Out}
- op: trunc
  doc: x without its fraction.
  args: (Tensor x)
  output: Tensor(out)
  dtypes: [float]
  elementwise: true
  shape: x
  lod: x
  reference: unary.trunc
  precise: precise.trunc
  accuracy: exact
  inplace: (x -> out)
  backward: trunc_grad
  singular: x == floor(x) or abs(x) > 2 ** (16 if order == 1 else 10)
  legacy_names: {x: X, out: Out}
