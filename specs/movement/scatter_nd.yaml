- op: scatter_nd
  like: scatter_reduction
  doc: >
    x with updates sent to the slices that gather_nd would read. reduce says how an element of x and the updates sent
    to it combine. A mean of integers is rounded down. Which of two assignments to one element wins is open.
    With negative_indices an index may count from the end.
  args: (Tensor x, Tensor index, Tensor updates, str reduce = "assign", bool negative_indices = false)
  inputs:
    index:
      shape: >
        [*(one_of([], [min(count, x[0])], [x[0]], [min(more, x[0] // 2), 2]) if reduce == "assign" else
        one_of([], [count], [count], [count, more])), between(1, rank(x))]
      dtypes: [int32, int64]
      range: ["[-n if negative_indices else 0 for n in x[:index[-1]]]", "[n - 1 for n in x[:index[-1]]]"]
      drawn_by: scatters.distinct_index
    updates: "[*index[:-1], *x[index[-1]:]]"
  requires:
    - rank(index) >= 1
    - index[-1] <= rank(x)
    - all(index[-1] != depth or updates == [*index[:-1], *x[depth:]] for depth in range(rank(x) + 1))
  # Frameworks differ on a position with no coordinates.
  unspecified: index[-1] == 0
  shape: x
  accuracy: {length: "numel(index[:-1]) + 1"}
  kinks: ties(updates)
  calls:
    onnx: ScatterND via scatter_nd(x, index, updates, reduce, negative_indices)
    paddle: scatter_nd_add if reduce == "add"
    jax: via scatter_nd(x, index, updates, reduce, negative_indices)
    paddle_lite: scatter_nd_add(x, Index=index, Updates=updates) if reduce == "add"
