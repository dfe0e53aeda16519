- op: normalize
  like: along_axis
  doc: x over its p_norm along an axis, or over epsilon if that is larger. Where both are 0, so is the result.
  args: (Tensor x, float porder = 2, int axis = -1, float epsilon = 1e-12)
  draw:
    porder: [2, 2, 1, 3]
    epsilon: [1e-12, 0, 0, 0.5]
  unspecified: ["rank(x) == 0", "not 1 <= porder < inf or epsilon < 0"]
  reference: scaling.normalize
  accuracy:
    scale: scaling.normalize_scale
    length: x[axis]
    # The norm is a step of the definition.
    intermediates: scaling.norm_in_float32
  # The norm, and its inverse.
  stored: 2 * abs(out)
  gradient_stored: scaling.normalize_grad_stored
  # Infinity over infinity, beside which the other elements are 0 or NaN.
  unjudged: any(isinf(x), axis)
  kinks: x == 0
  singular: scaling.normalize_singular
  calls:
    aten: via normalize(x, porder, axis, epsilon) if epsilon > 0
    onnx: LpNormalization via normalize(x, porder, axis) if epsilon == 0 and porder in [1, 2]
    paddle: nn.functional.normalize(x, porder, axis, epsilon) if epsilon > 0
