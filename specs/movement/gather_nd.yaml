- op: gather_nd
  like: movement
  doc: >
    The slices of x that index names. Its last axis holds a position in as many leading axes of x.
    With negative_indices a coordinate may count from the end.
  args: (Tensor x, Tensor index, bool negative_indices = false)
  inputs:
    index:
      shape: "[*one_of([], [count], [count], [count, more]), between(1, rank(x))]"
      dtypes: [int32, int64]
      range: ["[-n if negative_indices else 0 for n in x[:index[-1]]]", "[n - 1 for n in x[:index[-1]]]"]
  requires: ["rank(index) >= 1", "index[-1] <= rank(x)"]
  # ONNX asks for at least one coordinate.
  unspecified: index[-1] == 0
  shape: "[*index[:-1], *x[index[-1]:]]"
  reference: indexing.gather_nd
  legacy_names: {index: Index}
  calls:
    aten: ["index.Tensor via gather_nd if negative_indices", index.Tensor via gather_nd]
    onnx: ["GatherND(x, int64(index)) if negative_indices", "GatherND(x, int64(index))"]
    array_api: via gather_nd
    paddle: gather_nd
    jax: via gather_nd
    paddle_lite: gather_nd(x, Index=index)
