- op: clip
  like: unary
  doc: x, held between min and max; NaN for NaN. A bound that is left out holds nothing back.
  args: (Tensor x, Scalar min = -INFINITY, Scalar max = INFINITY)
  dtypes: [float, int]
  # Many kernels are written for floats alone.
  on_request: [int]
  # The Array API leaves crossed bounds open.
  unspecified: not min <= max
  conventions: {finite-default-bounds: binary.clip_to_finite}
  accuracy: exact
  inplace: (x -> out)
  kinks: [x == min, x == max]
  # Equal bounds that the dtype cannot hold may be rounded onto x.
  singular: min == max and 0 < abs(x - min) <= eps * abs(min)
  calls:
    aten: [via clamp_without_bounds, "clamp.default(x, given(min), given(max))"]
    onnx: Clip(x, given(min), given(max))
    array_api: clip(x, given(min), given(max))
    paddle: clip(x, given(min), given(max))
    jax: numpy.clip(x, given(min), given(max))
    paddle_lite: clip(x, min=min, max=max)
