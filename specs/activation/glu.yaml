- op: glu
  like: along_axis
  doc: a * sigmoid(b), where a and b are the first and the second half of x along an axis.
  inputs:
    x: replace([*dims], axis, 2 * dims[axis])
  draw:
    axis: axis_of([*dims])
  requires: ["in_rank(x, axis)", "x[axis] % 2 == 0"]
  shape: replace(x, axis, x[axis] // 2)
  reference: pointwise.glu
  accuracy: {scale: pointwise.glu_scale}
  stored: pointwise.glu_stored
  cancelling_terms: pointwise.glu_cancelling_terms
  gradient_stored: pointwise.glu_gradient_stored
  unjudged: pointwise.glu_unjudged
  calls: {aten: "glu.default(x, axis)", aten_backward: glu_backward.default,
          paddle: "nn.functional.glu(x, axis)", jax: "nn.glu(x, axis)"}
