- op: strided_slice
  like: strided_window
  doc: >
    x[start:end:stride] along each of the axes. As in Python, a start or an end may be negative or out of range,
    and a negative stride goes backwards.
  args: (Tensor x, int[] axes, IntArray starts, IntArray ends, IntArray strides)
  shape: window
  view: (x -> out)
  legacy_names: {x: Input}
  calls:
    aten: >
      slice.Tensor | slice_copy.Tensor via strided_slice(x, axes, starts, ends, strides)
      if not [step for step in strides if step < 0]
    aten_backward: slice_backward.default
    onnx: Slice via strided_slice(x, axes, starts, ends, strides)
    array_api: via strided_slice(x, axes, starts, ends, strides)
    paddle: strided_slice(x, from_front(axes, x), starts, ends, strides)
    jax: via strided_slice(x, axes, starts, ends, strides)
    paddle_lite: strided_slice via strided_slice(x, from_front(axes, x), starts, ends, strides)
