- op: clip_tensor
  like: binary
  doc: minimum(maximum(x, min), max), for bounds that are tensors. So NaN in any of them gives NaN, and crossed bounds give max.
  args: (Tensor x, Tensor min, Tensor max)
  optional: min, max
  dtypes: [float, int]
  unspecified: min is none and max is none
  shape: broadcast(x, min, max)
  reference: pointwise.clip_tensor
  accuracy: exact
  inplace: (x -> out)
  kinks: [x == min, x == max, min == max]
  # Where all three meet, each may take the gradient, though x alone does not move the result.
  singular: min is not none and max is not none and x == min and x == max
  calls:
    aten:
      - clamp.Tensor(x, min, max)
      - clamp_min.Tensor(x, min) if min is not none
      - clamp_max.Tensor(x, max) if max is not none
    onnx: via clip_tensor(x, min, max)
    array_api: clip via clip_tensor(x, min, max)
    jax: numpy.clip(x, min, max)
