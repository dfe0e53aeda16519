- op: flatten
  like: movement
  doc: x with the axes from start_axis to stop_axis, both included, merged into one.
  aliases: [flatten_contiguous_range]
  args: (Tensor x, int start_axis = 0, int stop_axis = -1)
  let:
    first: positions(x, start_axis)[0]
    last: positions(x, stop_axis)[0]
  draw:
    start_axis: axis_of(x)
    stop_axis: axis_of(x, *range(first))
  requires: ["in_rank(x, [start_axis, stop_axis])", "first <= last"]
  # A 0-d tensor has no axis to name.
  unspecified: rank(x) == 0
  shape: "[*x[:first], numel(x[first:last + 1]), *x[last + 1:]]"
  view: (x -> out)
  calls: {aten: "flatten.using_ints(x, start_axis, stop_axis)", paddle: "flatten(x, start_axis, stop_axis)",
          jax: "lax.collapse via flatten(x, start_axis, stop_axis)",
          paddle_lite: "flatten_contiguous_range(x, start_axis=start_axis, stop_axis=stop_axis)"}
