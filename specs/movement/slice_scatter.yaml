- op: slice_scatter
  like: strided_window
  doc: x with the elements that strided_slice would read replaced by value.
  args: (Tensor x, Tensor value, int[] axes, IntArray starts, IntArray ends, IntArray strides)
  inputs:
    value: window
  requires: ["len(starts) == len(ends) == len(strides) == len(axes)", "in_rank(x, axes)", "0 not in strides", "value == window"]
  unspecified:
    # ONNX leaves a repeated axis open, and reads no axes as all of them.
    - len(axes) == 0 or not distinct(x, axes)
    # Paddle and NumPy broadcast the value, and torch does not.
    - rank(value) != rank(x) or any(n == 1 and m != 1 for n, m in zip(value, window))
  shape: x
  calls:
    aten: >
      slice_scatter.default via slice_scatter(x, value, axes, starts, ends, strides)
      if not [step for step in strides if step < 0]
    aten_backward: slice_backward.default
    paddle: slice_scatter(x, value, axes, starts, ends, strides)
    jax: via slice_scatter(x, value, axes, starts, ends, strides)
