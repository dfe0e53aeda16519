- op: slice
  like: movement
  doc: input from a start up to an end along each of the axes. As in Python, both may be negative or out of range.
  args: (Tensor input, int64_t[] axes, IntArray starts, IntArray ends)
  let:
    whole: lengths(input, axes)
    firsts: "[max(n + start, 0) if start < 0 else min(start, n) for n, start in zip(whole, starts)]"
    stops: "[max(n + end, 0) if end < 0 else min(end, n) for n, end in zip(whole, ends)]"
  draw:
    axes: distinct_axes(input)
    starts: "[one_of(0, 1, between(0, n // 2), between(-n, -n // 2), between(-n - 2, n + 1)) for n in whole]"
    ends: "[one_of(n, -1, 2 ** 31 - 1, between((n + 1) // 2, n + 2), between(-n - 1, n)) for n in whole]"
  requires: ["len(starts) == len(ends) == len(axes)", "in_rank(input, axes)"]
  # ONNX leaves a repeated axis open, and reads no axes as all of them.
  unspecified: ["len(axes) == 0", "not distinct(input, axes)"]
  shape: replace(input, axes, [max(stop - first, 0) for first, stop in zip(firsts, stops)])
  reference: movement.sliced
  view: (input -> out)
  legacy_names: {input: Input, x: null}
  calls:
    aten:
      - slice.Tensor(input, axes[0], starts[0], ends[0]) if len(axes) == len(starts) == len(ends) == 1
      - via slice_each(input, axes, starts, ends)
    aten_backward: slice_backward.default
    onnx: Slice(input, starts, ends, axes)
    paddle: slice(input, axes, starts, ends)
    jax: via slice_each(input, axes, starts, ends)
    array_api: via slice_each(input, axes, starts, ends)
    paddle_lite: slice(Input=input, axes=from_front(axes, input), starts=starts, ends=ends, decrease_axis=[])
