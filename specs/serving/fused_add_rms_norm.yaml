- op: fused_add_rms_norm
  like: tensor_op
  doc: >
    residual_out is x + residual, and out is its `rms_norm` times weight_offset + weight. The norm may work from the sum
    before or after it is rounded.
  args: (Tensor x, Tensor residual, Tensor weight, float epsilon = 1e-6, float weight_offset = 0)
  output: Tensor(out), Tensor(residual_out)
  inputs:
    x: "[*batch, n]"
    residual: x
    weight: "x[-1:]"
  draw:
    epsilon: [1e-6, 1e-5, 0.01]
    weight_offset: [0, 1]
  requires: ["rank(x) >= 1 and residual == x", "weight == x[-1:]"]
  # No elements have no statistics.
  unspecified: x[-1] == 0
  shape: x
  reference: fused_layers.fused_add_rms_norm
  accuracy:
    out:
      scale: fused_layers.norm_scale
      length: x[-1]
      # The sum may be stored first, and a kernel may take the weight before or after it divides.
      intermediates:
        - max(sum(residual_out ** 2, -1), abs(residual_out * (weight_offset + weight))) * narrowing
        - amax(abs(residual_out) if isfinite(residual_out) else 0, -1)
    residual_out: arithmetic
  stored: {out: fused_layers.norm_stored}
  gradient_stored: {x: fused_layers.norm_x_grad, residual: fused_layers.norm_x_grad, weight: fused_layers.norm_weight_grad}
  inplace: (x -> out), (residual -> residual_out)
