- op: mean_variance_norm
  like: tensor_op
  doc: (x - mean) / (sqrt(variance) + epsilon) over the given axes, or over all if none is given.
  args: (Tensor x, int64_t[] axis = {}, float epsilon = 1e-9)
  let: {count: "numel(lengths(x, axis) or x)"}
  draw:
    axis: distinct_axes(x, 0)
    epsilon: [1e-9, 1e-9, 1e-5, 0.01]
  requires: ["in_rank(x, axis)", "distinct(x, axis)"]
  # A 0-d tensor has no axis to name, and no elements have no statistics.
  unspecified: ["rank(x) == 0", "count == 0", "epsilon <= 0"]
  shape: x
  reference: scaling.mean_variance_norm
  accuracy:
    scale: scaling.standardised_scale
    length: count
    intermediates: scaling.standardised_sums
  # The deviation, and its inverse.
  stored: 2 * abs(out)
  gradient_stored: scaling.standardised_grad_stored
  # The tip of the deviation's cone.
  singular: amax(x, axis) == amin(x, axis)
  calls:
    onnx: MeanVarianceNormalization via mean_variance_norm(x, axis, epsilon)
