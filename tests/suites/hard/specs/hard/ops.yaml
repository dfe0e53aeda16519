# Ops that stretch the spec language: lists of tensors, auxiliary outputs, views and derived lengths.
- op: join
  args: (Tensor[] x, int axis = 0)
  output: Tensor(out)
  dtypes: [float32, int64]
  inputs:
    x: replace([*dims], axis, length())
  draw:
    axis: axis_of([*dims])
  requires: ["in_rank(x[0], axis)", "all(remove(one, axis) == remove(x[0], axis) for one in x)"]
  shape: replace(x[0], axis, sum(one[axis] for one in x))
  reference: hard.join
  accuracy: copy
  backward: join_grad

- op: halves
  args: (Tensor x, int parts = 2)
  output: Tensor[](out){parts}
  dtypes: [float32]
  inputs:
    x: "[*batch, parts * n]"
  draw:
    parts: [1, 2, 3]
  requires: ["rank(x) >= 1", "parts > 0", "x[-1] % parts == 0"]
  shape: "[replace(x, -1, x[-1] // parts) for part in range(parts)]"
  reference: hard.halves
  accuracy: copy
  view: (x -> out)
  backward: halves_grad

- op: centre
  args: (Tensor x, Tensor bias)
  output: Tensor(out), Tensor(mean)
  optional: bias
  intermediate: mean
  dtypes: [float32, float64]
  inputs:
    x: [rows, n]
    bias: [n]
  unspecified: x[-1] == 0
  shape: {out: x, mean: "x[:-1]"}
  reference: hard.centre
  accuracy:
    intermediates: sum(abs(x))
  unjudged: not all(isfinite(x))
  backward: centre_grad

- op: slide
  args: (Tensor x, Tensor filter, int stride = 1)
  output: Tensor(out)
  dtypes: [float32]
  inputs:
    x: [channels, width + extra]
    filter: [channels, width]
  draw:
    stride: [1, 2, 3]
  requires: ["x[0] == filter[0]", "x[1] >= filter[1]", "stride > 0"]
  shape: "[(x[1] - filter[1]) // stride + 1]"
  reference: hard.slide
  accuracy: {model: sum, length: numel(filter)}
  backward: slide_grad

- op: clamp
  args: (Tensor x, float limit = 1)
  output: Tensor(out)
  dtypes: [float32, float64]
  elementwise: true
  draw: {limit: [1, 0.5, 2]}
  shape: x
  reference: hard.clamp
  accuracy: exact
  backward: clamp_grad
  kinks: [x == limit, x == -limit]

- op: error_function
  args: (Tensor x)
  output: Tensor(out)
  dtypes: [float32, float64]
  elementwise: true
  shape: x
  reference: hard.error_function
  accuracy: function
  backward: error_function_grad
