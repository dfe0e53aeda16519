- op: searchsorted
  like: tensor_op
  doc: >
    For each value, how many elements of an ascending sequence lie below it; with right, below it or at it.
    There is one sequence for all the values, or one for each row of them.
  args: (Tensor sorted_sequence, Tensor values, bool out_int32 = false, bool right = false)
  dtypes: [float, int]
  inputs:
    sorted_sequence: {shape: "[*batch, n]", sorted: true}
    values: "[*sorted_sequence[:-1], m] if rank(sorted_sequence) > 1 else one_of([m], [m], [k, m], [])"
  requires:
    - rank(sorted_sequence) >= 1
    - rank(sorted_sequence) <= 1 or sorted_sequence[:-1] == values[:-1]
  shape: values
  out_dtype: int32 if out_int32 else int64
  accuracy: exact
  # Where NaN sorts is open.
  unjudged: isnan(values) or any(isnan(sorted_sequence), -1)
  legacy_names: {sorted_sequence: SortedSequence, values: Values, out: Out}
  backward: null
  calls:
    aten: searchsorted.Tensor(sorted_sequence, values, out_int32=out_int32, right=right)
    array_api: searchsorted(sorted_sequence, values, side="right" if right else "left") if rank(sorted_sequence) == 1
    paddle: searchsorted(sorted_sequence, values, out_int32, right)
    jax: numpy.searchsorted(sorted_sequence, values, "right" if right else "left") if rank(sorted_sequence) <= 1
