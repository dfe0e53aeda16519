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
      # The last term is the rounding of the normalised value where that is subnormal.
      scale: abs(out) + smallest_normal * (1 if weight is none else abs(weight))
      length: x[-1]
      # A kernel may take the weight before or after it divides.
      intermediates: ["sum(x * x, -1) * narrowing", "0 if weight is none else x * weight * narrowing"]
    inv_var:
      scale: abs(inv_var)
      length: x[-1]
      intermediates: sum(x * x, -1)
  backward: rms_norm_grad
