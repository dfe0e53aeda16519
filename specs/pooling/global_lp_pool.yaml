- op: global_lp_pool
  like: global_pooling
  doc: >
    sum(abs(x) ** norm_type) ** (1 / norm_type) over each plane of x [batch, channels, ...], whose axes are kept with
    length 1.
  args: (Tensor x, float norm_type = 2)
  draw:
    norm_type: [2, 1, 3, 4]
  assumes: 0 < norm_type < inf
  accuracy:
    # The rounding of 1 / norm_type is magnified by log(out).
    scale: out * (1 + (0 if norm_type in [1, 2, 4] else abs(log(out)) * min(1, 2 ** -23 / eps)))
    length: numel(x[2:])
  stored: 2 * abs(out)
  # The power magnifies the rounding of the saved out.
  gradient_stored: 2 * norm_type * abs(out_grad) * (abs(x) / out) ** (norm_type - 1)
  # There hypot gives infinity, and a sum of squares NaN.
  unjudged: any(isinf(x), planes) and any(isnan(x), planes)
  kinks: x == 0
  # The tip of a cone, and the cusps of an order below 1.
  singular: (norm_type != 1 and any(out == 0)) or (norm_type < 1 and any(x == 0))
  calls:
    aten: via global_lp_pool(x, norm_type)
    onnx: GlobalLpPool via global_lp_pool(x, norm_type) if norm_type % 1 == 0
