- op: cdist
  like: tensor_op
  doc: >
    The p-norm of the difference between each row of x and each row of y. Leading axes broadcast. With use_mm, a
    distance for p = 2 may come from |x|^2 - 2 x.y + |y|^2, which loses the digits of points that lie close together.
  args: (Tensor x, Tensor y, float p = 2, bool use_mm = false)
  inputs:
    x: "[*broadcastable(batch), m, k]"
    y: "[*broadcastable(batch), n, k]"
  draw: {p: [2, 2, 2, 1, 3, 1.5, 0.5, 0, inf]}
  requires: ["rank(x) >= 2 and rank(y) >= 2", "x[-1] == y[-1]", "p >= 0"]
  shape: "[*broadcast(x[:-2], y[:-2]), x[-2], y[-2]]"
  reference: distances.cdist
  accuracy: {scale: distances.cdist_scale, length: "x[-1]"}
  stored: distances.cdist_stored
  gradient_stored: {x: distances.cdist_x_stored, y: distances.cdist_y_stored}
  unjudged: distances.cdist_unjudged
  singular: distances.cdist_singular
  calls:
    aten:
      - _cdist_forward.default(x, y, p, 1 if use_mm else 2)
      - _cdist_forward.default(x, y, p, none) if use_mm == (shape(x)[-2] > 25 or shape(y)[-2] > 25)
      - _cdist_forward.default(x, y, p, 0) if use_mm == (shape(x)[-2] > 25 or shape(y)[-2] > 25)
      - _euclidean_dist.default if use_mm and p == 2
    aten_backward: [_cdist_backward.default]
    paddle: cdist(x, y, p, "use_mm_for_euclid_dist" if use_mm else "donot_use_mm_for_euclid_dist")
