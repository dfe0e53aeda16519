- op: masked_scatter
  like: movement
  doc: >
    x with the elements where the mask holds replaced by the first elements of value, both in row-major order.
    The mask and x broadcast.
  args: (Tensor x, Tensor mask, Tensor value)
  let:
    total: numel(broadcast(x, mask))
    copies: total // max(numel(mask), 1)
    supply: numel(value)
  inputs:
    mask: {dtypes: [bool], drawn_by: indexing.with_enough_values}
    value: one_of([total], broadcast(x, mask), [total // 3], [total // 4 + 1, 2], [total + 3])
  assumes: sum(mask) * copies <= supply
  shape: broadcast(x, mask)
  reference: indexing.masked_scatter
  inplace: (x -> out)
  calls:
    aten: masked_scatter.default
    aten_backward: masked_scatter_backward.default
    paddle: masked_scatter
