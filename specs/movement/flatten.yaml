- op: flatten
  doc: x with the axes from start_axis to stop_axis, both included, merged into one.
  aliases: [flatten_contiguous_range]
  args: (Tensor x, int start_axis = 0, int stop_axis = -1)
  output: Tensor(out)
  dtypes: [all]
  let:
    first: positions(x, start_axis)[0]
    last: positions(x, stop_axis)[0]
  draw:
    start_axis: axis_of(x)
    stop_axis: axis_of(x, *range(first))
  requires: ["in_rank(x, [start_axis, stop_axis])", "first <= last"]
  unspecified: rank(x) == 0
  shape: "[*x[:first], numel(x[first:last + 1]), *x[last + 1:]]"
  reference: movement.flatten
  accuracy: copy
  view: (x -> out)
  backward: flatten_grad
  legacy_names: {x: X, out: Out}
