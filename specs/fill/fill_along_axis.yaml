- op: fill_along_axis
  like: movement
  doc: >
    arr with value at the places that put_along_axis would write. An index may repeat.
    Along the other axes indices may be shorter than arr.
  args: (Tensor arr, Tensor indices, int axis, Scalar value = 0)
  inputs:
    indices:
      shape: replace(one_of(arr, arr, [between(min(n, 1), n) for n in arr]), axis, one_of(count, count, 1))
      dtypes: [int32, int64]
      range: [0, "arr[axis] - 1"]
  draw: {axis: axis_of(arr), value: element()}
  requires:
    - rank(indices) == rank(arr) and in_rank(arr, axis)
    - all(n <= m for n, m in zip(remove(indices, axis), remove(arr, axis)))
  unspecified: rank(arr) == 0 or rank(indices) == 0
  shape: arr
  inplace: (arr -> out)
  legacy_names: {x: null}
  calls:
    aten: scatter.value(arr, axis, int64(indices), value)
    paddle: put_along_axis(arr, indices, value, axis, broadcast=false)
