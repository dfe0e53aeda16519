# What slices, scatters and the ops that index with tensors share.

# The elements x[start:end:stride] along some axes, whose shape is `window`.
- template: strided_window
  like: movement
  let:
    whole: lengths(x, axes)
    # Going backwards, a bound is clamped to the range from -1 to n - 1.
    firsts: "[max(n + i, -(step < 0)) if i < 0 else min(i, n - (step < 0)) for n, i, step in zip(whole, starts, strides)]"
    stops: "[max(n + i, -(step < 0)) if i < 0 else min(i, n - (step < 0)) for n, i, step in zip(whole, ends, strides)]"
    counts: >
      [max(((stop - first if step > 0 else first - stop) + abs(step) - 1) // abs(step), 0)
      for first, stop, step in zip(firsts, stops, strides)]
    window: replace(x, axes, counts)
    is_long: any(n > 2 ** 16 for n in x)
  draw:
    axes: one_of([axis_of(x)], distinct_axes(x))
    strides: one_of([one_of(2, 2, 3, 1, 7) for a in axes], [one_of(-1, -2, -3, 1, 2) for a in axes])
    # A long axis is there to be read to its far end, so no window is empty then.
    starts: >
      [(one_of(0, -n, n // 100) if step > 0 else one_of(-1, n - 1 - n // 100)) if is_long else
      one_of(0, 1, between(0, n // 2), between(-n, -n // 2), between(-n - 2, n + 1)) if step > 0 else
      one_of(-1, n, between(n // 2, n), between(-n // 2, -1 if n else 0), between(-n - 2, n + 1))
      for n, step in zip(whole, strides)]
    ends: >
      [(one_of(n, 2 ** 31 - 1) if step > 0 else -n - 1) if is_long else
      one_of(n, -1, 2 ** 31 - 1, between((n + 1) // 2, n + 2), between(-n - 1, n)) if step > 0 else
      one_of(-n - 1, 0, -2 ** 31, between(0, n // 2), between(-n - 2, n)) for n, step in zip(whole, strides)]
  requires: ["len(starts) == len(ends) == len(strides) == len(axes)", "in_rank(x, axes)", "0 not in strides"]
  # ONNX leaves a repeated axis open, and reads no axes as all of them.
  unspecified: len(axes) == 0 or not distinct(x, axes)
  reference: views.<op>

# The elements that a list of index tensors names, whose shape is `picked`.
- template: advanced_indexing
  like: movement
  let:
    named: axes or range(len(indices))
    places: broadcast(*indices)
    front: named[0] if named[-1] - named[0] == len(named) - 1 else 0
    picked: "[*remove(x, named)[:front], *places, *remove(x, named)[front:]]"
  inputs:
    indices:
      shape: one_of([count], [count], [count], [count], [count], [1], [], [more, 1], [more, count])
      dtypes: [int32, int64]
      range: ["[-n for n in lengths(x, named)]", "[n - 1 for n in lengths(x, named)]"]
  draw:
    axes: sorted(positions(x, distinct_axes(x, len(indices))[:len(indices)]))
  requires: len(named) == len(indices) and in_rank(x, named)
  # A subscript has no way to say these.
  unspecified: any(not 0 <= a < b for a, b in zip(axes, [*axes[1:], rank(x) + 1][:len(axes)]))

# Writes that combine where several meet. Copies and extremes are held exact by `verify`.
- template: scatter_reduction
  like: tensor_op
  dtypes: [all]
  on_request: [bool, complex]
  draw:
    reduce:
      float: [assign, add, add, mul, mean, amax, amin]
      int: [assign, add, add, mul, mean, amax, amin]
      bool: [assign, add, mul, amax, amin]
      complex: [assign, add, mul]
  reference: scatters.<op>
  accuracy: {scale: scatters.terms, intermediates: scatters.sums, componentwise: true}
  # A mean is a stored sum that is then divided.
  stored: abs(out) if reduce == "mean" else 0
  unjudged: scatters.unjudged
  verify: scatters.verify_<op>
  gradient_stored: 0

- template: pixel_blocks
  like: movement
  let:
    channel_axis: -3 if data_format == "NCHW" else -1
  draw:
    data_format: [NCHW, NHWC]
    mode: [CRD, DCR]
  reference: rearranging.<op>

- template: selected_element
  like: index_of_extreme
  output: Tensor(out), Tensor(indices)
  dtypes: [bool, int, float]
  on_request: [bool]
  draw: {flatten: [false, false, false, true]}
  out_dtype: {indices: int64}
  unjudged: {indices: true}
  verify: order.verify_index_of_out
  backward: <op>_grad
  kinks: ties(x)
