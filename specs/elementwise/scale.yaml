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
