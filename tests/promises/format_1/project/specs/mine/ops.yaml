- op: my_scale
  format: 1
  doc: x times a factor.
  aliases: [my_old_scale]
  registry_name: scale_of_mine
  args: (Tensor x, float factor = 2.0f, bool negate = false)
  output: Tensor(out)
  dtypes: [float, int32]
  on_request: [int32]
  framework_dtypes: [int64]
  elementwise: true
  inplace: (x -> out)
  lod: x
  draw: {factor: [2.0, 3.0, -1.0]}
  shape: x
  reference: mine.scale
  precise: mine.precise_scale
  conventions: {negated: mine.negated_scale}
  accuracy: {model: arithmetic, ulps: 1 + 1, intermediates: [x * factor], componentwise: true}
  backward: my_scale_grad
  legacy_names: {x: X, out: Out, factor: Factor}
  extra: (bool use_mkldnn = false, float Scale_x = 1.0f)
  versions:
    - note: The factor was 3 by default.
      modify: {factor: 3.0}
      delete: [use_cudnn]
    - add: {negate: false, Scale_x: 1.0}
  kernels: {my_scale_raw: negate}
  infer_meta: {func: UnchangedInferMeta, param: [x]}
  kernel: {func: my_scale, data_type: x}
  data_transform: {skip_transform: x}
  interfaces: paddle::dialect::InferSymbolicShapeInterface
  traits: paddle::dialect::ForwardOnlyTrait
  invoke: scale(x, factor)
  no_need_buffer: x

- backward_op: my_scale_grad
  forward: my_scale (Tensor x, float factor = 2.0f, bool negate = false) -> Tensor(out)
  args: (Tensor out_grad, float factor, bool negate)
  output: Tensor(x_grad)

- op: my_root
  args: (Tensor x)
  output: Tensor(out)
  dtypes: float32, fp64
  elementwise: true
  shape: x
  reference: mine.root
  functions: [mine.magnitude]
  accuracy:
    model: function
    scale: >
      magnitude(out)
      + smallest_normal
    intermediates:
      - abs(x)
    underflows: true
    componentwise: false
  unjudged: |
    isnan(x)
    or isinf(x)
  backward: my_root_grad
  singular: x == 0
  gradient_floor: >
    0 if order == 1
    else eps

- op: my_min
  args: (Tensor x, Tensor y, int axis = -1)
  output: Tensor(out)
  dtypes: [float, signed, unsigned]
  elementwise: true
  shape: broadcast(x, y, axis)
  reference: mine.smaller
  accuracy: exact
  backward: my_min_grad
  kinks: [x == y]

- op: my_pick
  args: (Tensor x, Tensor index, int ignore_index = -100)
  output: Tensor(out)
  dtypes: [float]
  inputs:
    x: "[between(4, 9)]"
    index:
      shape: ["between(1, 3)"]
      dtypes: [int32, int64]
      range: [0, "x[0] - 1"]
      sentinel: ignore_index
      distinct: ignore_index == -100
  draw: {ignore_index: "one_of(-100, -1)"}
  unspecified: rank(x) != 1 or rank(index) != 1
  shape: index
  reference: mine.pick
  accuracy: {model: copy}

- op: my_first
  doc: The least element, which comes first because x ascends.
  args: (Tensor x)
  output: Tensor(out)
  dtypes: [int32, float32]
  inputs:
    x: {shape: "[*batch, between(1, 5)]", sorted: true}
  unspecified: ["rank(x) == 0", "x[-1] == 0"]
  view: (x -> out)
  shape: x[:-1]
  reference: mine.first
  accuracy: exact

- op: my_max
  args: (Tensor x, int axis = -1)
  output: Tensor(out), Tensor(where)
  intermediate: where
  dtypes: [float]
  draw: {axis: axis_of(x)}
  requires: in_rank(x, axis)
  unspecified: ["rank(x) == 0", "x[axis] == 0"]
  shape: {out: "replace(x, axis, 1)", where: "reduce(x, axis, true)"}
  out_dtype: {where: int64}
  reference: mine.largest
  accuracy: {out: {model: exact}, where: copy}
  unjudged: {out: "any(isnan(x), axis)", where: true}
  verify: mine.verify_largest

- op: my_total
  args: (Tensor x, Tensor bias)
  output: Tensor(out)
  optional: bias
  dtypes: [float]
  let: {count: "x[-1]"}
  inputs: {x: "[*batch, n]", bias: "[*batch]"}
  requires: ["rank(x) >= 1", "bias == none or bias == x[:-1]"]
  may_refuse: count == 0
  shape: x[:-1]
  reference: mine.total
  accuracy: {model: sum, length: count + 1, componentwise: true}

- op: my_energy
  args: (Tensor x, double weight = 0.0)
  output: Tensor(out)
  dtypes: [float]
  inputs: {x: "[between(1, 6)]"}
  draw: {weight: [0.0, 0.5]}
  default_means: {weight: "1 / x[0]"}
  unspecified: rank(x) != 1 or x[0] == 0
  shape: "[]"
  reference: mine.energy
  accuracy:
    model: formula
    scale: abs(out)
    length: x[0]
    intermediates: ["sum(x * x)"]
    underflows: true
    componentwise: false
  backward: my_energy_grad
  singular: {x: abs(x) > largest / 4}
  cancelling_terms: {x: abs(x)}

- op: my_fft
  args: (Tensor x)
  output: Tensor(out)
  dtypes: [complex]
  inputs: {x: "[between(1, 8)]"}
  unspecified: rank(x) != 1 or x[0] == 0
  shape: x
  out_dtype: complex(x)
  reference: mine.fourier
  accuracy: {model: fft, axes: [0]}
