- op: tensordot
  like: contraction
  doc: Sums products over pairs of axes, one of x and one of y. The other axes of x come first, and then those of y.
  args: (Tensor x, Tensor y, int64_t[] x_axes, int64_t[] y_axes)
  inputs:
    x: "[*dims]"
    y: insert(one_of([n], [n], [n, short(2, 3)], []), y_axes, lengths(x, x_axes))
  draw:
    x_axes: distinct_axes(x, 0)
    y_axes: distinct_axes([2] * (len(x_axes) + 1), len(x_axes))[:len(x_axes)]
  requires:
    - in_rank(x, x_axes) and in_rank(y, y_axes)
    - distinct(x, x_axes) and distinct(y, y_axes)
    - lengths(x, x_axes) == lengths(y, y_axes)
  unspecified:
    # torch and Paddle broadcast a summed axis of length 1, and Paddle extends the shorter list.
    - any((one == 1) != (other == 1) for one, other in zip(lengths(x, x_axes), lengths(y, y_axes)))
    - len(x_axes) != len(y_axes)
  shape: "[*remove(x, x_axes), *remove(y, y_axes)]"
  reference: products.tensordot
  accuracy: {length: "numel(lengths(x, x_axes))"}
  calls:
    aten: tensordot.default(x, y, x_axes, y_axes)
    array_api: ["tensordot(x, y, axes=[x_axes, y_axes])", "linalg.tensordot(x, y, axes=[x_axes, y_axes])"]
    paddle: tensordot via tensordot(x, y, from_front(x_axes, x), from_front(y_axes, y))
    jax: numpy.tensordot(x, y, [x_axes, y_axes])
