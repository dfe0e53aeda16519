- op: split
  like: movement
  doc: x cut along an axis into pieces of the given lengths.
  args: (Tensor x, IntArray sections, int axis = 0)
  output: Tensor[](out){sections.size()}
  draw:
    axis: axis_of(x)
    sections: one_of(summands(x[axis], between(1, 4)), [n + 1 for n in summands(x[axis] - 2, 2)])
  requires: ["in_rank(x, axis)", "all(n >= 0 for n in sections)", "sum(sections) == x[axis]"]
  # Only Paddle takes -1 for the rest.
  unspecified: ["len(sections) == 0", "-1 in sections"]
  shape: "[replace(x, axis, n) for n in sections]"
  view: (x -> out)
  calls: {aten: ["split_with_sizes.default(x, sections, axis)", "split.Tensor via split_evenly(x, sections, axis)"],
          onnx: "Split via split(x, sections, axis)",
          paddle: "split(x, sections, axis)", jax: "lax.split(x, sections, from_front(axis, x))",
          paddle_lite: "split via split(x, sections, axis)"}
