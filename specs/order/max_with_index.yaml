- op: max_with_index
  like: selected_element
  doc: >
    The largest element along an axis, or with flatten of all, and its index. It is NaN if any is NaN.
    Of tied elements, any may be named.
  calls:
    aten: max.dim(x, axis, keepdim)
    paddle: compat.max(x, dim=axis, keepdim=keepdim)
