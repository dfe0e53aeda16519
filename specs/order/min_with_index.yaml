- op: min_with_index
  like: selected_element
  doc: >
    The smallest element along an axis, or with flatten of all, and its index. It is NaN if any is NaN.
    Of tied elements, any may be named.
  calls:
    aten: min.dim(x, axis, keepdim)
    paddle: compat.min(x, dim=axis, keepdim=keepdim)
