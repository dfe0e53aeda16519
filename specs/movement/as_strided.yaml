- op: as_strided
  like: movement
  doc: >
    A tensor of the shape dims, whose element i is element offset + sum(i * stride) of input in row-major order.
    An element may be read many times, and its gradient is then a sum.
  args: (Tensor input, int64_t[] dims, int64_t[] stride, int64_t offset = 0)
  let:
    total: numel(input)
    reach: 0 if 0 in dims else sum((n - 1) * step for n, step in zip(dims, stride))
  inputs:
    input: "[*sizes]"
  draw:
    dims: >
      one_of(input[::-1], factors(total, 2), [total // 2 + 1, 2] if total else [0, 2], [between(0, total)],
      [(n + 1) // 2 for n in input], [] if total else [0])
    stride: >
      one_of([numel(dims[:i]) for i in range(len(dims))], [one_of(1, 1, 0) for n in dims],
      [room // max(n - 1, 1) for n, room in zip(dims, summands(max(total - 1, 0), len(dims))[:len(dims)])])
    offset: one_of(0, max(total - 1 - reach, 0), between(0, max(total - 1 - reach, 0)))
  requires: ["len(dims) == len(stride)", "min([0, offset, *dims, *stride]) >= 0"]
  # Past its end a view may go on into the storage that it is part of.
  unspecified: 0 not in dims and offset + reach >= total
  shape: dims
  reference: views.as_strided
  view: (input -> out)
  legacy_names: {x: null}
  calls:
    aten: as_strided.default | as_strided_copy.default via as_strided(input, dims, stride, offset)
    paddle: as_strided via as_strided(input, dims, stride, offset)
