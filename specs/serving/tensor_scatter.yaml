- op: tensor_scatter
  like: movement
  doc: >
    cache with update written along an axis, for member i of the batch from the place write_indices[i] on, or from 0.
    With the mode "circular", places wrap around.
  args: (Tensor cache, Tensor update, Tensor write_indices, int axis = -2, str mode = "linear")
  optional: write_indices
  inputs:
    cache: "[short(1, 3), *middle, places, width]"
    update: replace(cache, axis, one_of(min(cache[axis], 1), cache[axis], between(0, cache[axis]), between(0, cache[axis])))
    write_indices:
      shape: cache[:1]
      dtypes: [int64]
      range: [0, "cache[axis] - update[axis] if mode == 'linear' else 2 ** 24"]
  draw:
    axis: axis_of(cache, 0)
    mode: [linear, circular]
  requires:
    - in_rank(cache, axis) and axis != 0 and axis != -rank(cache)
    - rank(update) == rank(cache) and remove(update, axis) == remove(cache, axis) and update[axis] <= cache[axis]
    - write_indices is none or write_indices == cache[:1]
  shape: cache
  reference: caches.tensor_scatter
  inplace: (cache -> out)
  legacy_names: null
  calls: {onnx: "TensorScatter(cache, update, write_indices, axis=axis, mode=mode)"}
