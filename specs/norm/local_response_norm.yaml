- op: local_response_norm
  like: tensor_op
  doc: >
    x is [batch, channels, ...]. Each element is divided by (k + alpha / size * s) ** beta, where s is the sum of the
    squares in a window of size channels around it. An even window has one more channel before the element than after
    it, or with leans_forward one more after it.
  aliases: [lrn]
  args: (Tensor x, int size, float alpha = 1e-4, float beta = 0.75, float k = 1, bool leans_forward = false)
  inputs:
    x: "[short(1, 2) if width else 0, channels, *one_of([short(1, 2)], [2], [], [2, 1]), width or 2]"
  draw:
    size: [5, 3, 1, 2, 4, 9]
    alpha: [1e-4, 0.5, 2]
    beta: [0.75, 0.5, 1, 2]
    k: [1, 2, 0.25]
  requires: size > 0
  # Frameworks differ on a matrix, and none defines a divisor that is not positive.
  unspecified: ["rank(x) < 3", "0 in x[1:]", "alpha <= 0 or beta <= 0 or k <= 0"]
  shape: x
  reference: scaling.local_response_norm
  accuracy:
    scale: scaling.response_scale
    length: size
    intermediates: scaling.response_intermediates
  # The squares, their mean and both steps to the base, which the power magnifies, and the power.
  stored: abs(out) * (1 + 4 * beta)
  gradient_stored: scaling.response_grad_stored
  calls:
    aten: via local_response_norm(x, size, alpha, beta, k)
    aten_backward: [avg_pool2d_backward.default, avg_pool3d_backward.default]
    onnx: LRN via local_response_norm(x, size, alpha, beta, k) if size % 2 == 1 or leans_forward
    paddle: nn.functional.local_response_norm(x, size, alpha, beta, k)
