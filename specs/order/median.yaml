- op: median
  like: selected_element
  doc: >
    The middle element in order along an axis, or with flatten of all, and its index. Of two middle elements it is the
    lower, not their mean. It is NaN if any is NaN. Of tied elements, any may be named.
  intermediate: indices
  dtypes: [float, int]
  on_request: null
  # No one element can move the result there, yet the tie as a whole does. Its summed gradient is still judged.
  singular: order.median_is_inside_a_tie
  calls:
    aten: ["median.dim(x, axis, keepdim) -> out, indices", "median.default if flatten"]
    paddle: median(x, none if flatten else axis, keepdim, mode="min")
