- op: index_put
  like: advanced_indexing
  doc: >
    x with value, which broadcasts, written to the elements that `index` would read. With accumulate it is added to them,
    and an element may be named many times. Without it, which of two writes to one element wins is open.
  args: (Tensor x, Tensor[] indices, Tensor value, bool accumulate = false, int[] axes = {})
  on_request: [bool]
  inputs:
    indices: {drawn_by: advanced_indexing.without_repeats}
    value: one_of(picked, picked, picked, [], picked[-1:], [one_of(n, 1) for n in picked])
  requires:
    - len(named) == len(indices) and in_rank(x, named)
    - rank(value) <= rank(picked) and all(n == 1 or n == m for n, m in zip(value, picked[rank(picked) - rank(value):]))
  unspecified:
    # A subscript has no way to say these.
    - any(not 0 <= a < b for a, b in zip(axes, [*axes[1:], rank(x) + 1][:len(axes)]))
    # NumPy and torch drop leading ones.
    - rank(value) > rank(picked) and numel(value[:rank(value) - rank(picked)]) == 1
  shape: x
  reference: advanced_indexing.index_put
  accuracy:
    scale: advanced_indexing.terms
    intermediates: advanced_indexing.sums
    length: numel(places) + 1 if accumulate else 1
    componentwise: true
  unjudged: advanced_indexing.races
  stored: 0
  gradient_stored: 0
  verify: advanced_indexing.verify_index_put
  inplace: (x -> out)
  calls:
    aten:
      - index_put.default | _unsafe_index_put.default | _index_put_impl.default via index_put(x, indices, value, accumulate, axes)
      - index_put_.default | _index_put_impl_.default via index_put_(x, indices, value, accumulate, axes)
    paddle: index_put(x, indices, value, accumulate)
    jax: via index_put(x, indices, value, accumulate, axes)
