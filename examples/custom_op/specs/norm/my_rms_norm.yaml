- op: my_rms_norm
  doc: x over its root mean square along the last axis, times an optional weight.
  args: (Tensor x, Tensor weight, float epsilon = 1e-6)
  output: Tensor(out)
  optional: weight
  dtypes: [float]
  inputs:
    x: "[*batch, n]"
    weight: [n]
  draw:
    epsilon: [1e-6, 1e-5, 0.01]
  requires: ["rank(x) >= 1", "weight is none or weight == x[-1:]"]
  shape: x
  reference: my_norms.rms_norm
  accuracy:
    model: formula
    scale: abs(out) + smallest_normal * (1 if weight is none else abs(weight))
    length: x[-1]
    intermediates: sum(x * x, -1)
  # In 16 bits a kernel may round the inverse root, and the normalised value before the weight scales it.
  stored: 2 * (abs(out) + smallest_normal * (1 if weight is none else abs(weight)))
  backward: my_rms_norm_grad
