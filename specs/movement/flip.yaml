- op: flip
  like: movement
  doc: x in reverse order along each of the given axes.
  args: (Tensor x, int[] axis)
  draw:
    axis: distinct_axes(x, 0)
  requires: ["in_rank(x, axis)", "distinct(x, axis)"]
  # A 0-d tensor has no axis to name.
  unspecified: rank(x) == 0 and len(axis) > 0
  shape: x
  calls: {aten: "flip.default(x, axis)", array_api: "flip(x, axis=axis)",
          paddle: "flip(x, axis)", jax: "numpy.flip(x, axis)", paddle_lite: "flip(x, axis=axis)",
          onnx: "via flip(x, axis)"}
