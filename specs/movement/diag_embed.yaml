- op: diag_embed
  like: movement
  doc: Zeros, with the last axis of input on a diagonal over the axes dim1 and dim2 of the result.
  args: (Tensor input, int offset = 0, int dim1 = -2, int dim2 = -1)
  let:
    side: input[-1] + abs(offset)
  draw:
    offset: [0, 1, -1, 2, -3]
    dim1: axis_of([*input, 1])
    dim2: axis_of([*input, 1], dim1)
  requires: ["rank(input) >= 1", "in_rank([*input, 1], [dim1, dim2])", "distinct([*input, 1], [dim1, dim2])"]
  shape: insert(input[:-1], [dim1, dim2], [side, side])
  legacy_names: {input: Input, x: null}
  calls: {aten: "diag_embed.default(input, offset, dim1, dim2)",
          paddle: "nn.functional.diag_embed(input, offset, dim1, dim2)"}
