- op: einsum
  like: contraction
  doc: >
    Sums of products in Einstein's notation. A label that stands twice in a term takes a diagonal, and the axes under
    an ellipsis broadcast. Without an arrow the result has the labels that stand once, in alphabetical order.
  args: (Tensor[] x, str equation)
  view: (x -> out)
  functions:
    [einsum.is_equation, einsum.lengths_agree, einsum.is_disputed, einsum.result_shape, einsum.summed_lengths,
     einsum.labels, einsum.operand_shapes]
  inputs:
    x: >
      operand_shapes(equation, [length() if i < 3 else short(2, 3) for i in range(len(labels(equation)))],
      [[*broadcastable(batch)] for i in range(3)] if "..." in equation else [[], [], []])
  draw:
    equation: >
      one_of("ij,jk->ik", "ij,kj->ik", "ij,jk->ki", "bij,bjk->bik", "ij,j->i", "i,i->", "i,j->ij", "ij,ij->ij",
      "ij,ij->i", "ij,kl->il", "ij->ji", "ij->i", "ijk->", "ii->", "ii->i", "iij->ji", "iji,jk->ik", "...ii->...i",
      "...ij,...jk->...ik", "i...,i...->...", "...ij,jk", "ij,jk", "kj,ji", "ba", "aB,Bc", "ij, jk -> ik", ",ij->ij",
      "ij,jk,kl->il", "bi,oij,bj->bo", "i,ij,j->", "bhqd,bhkd->bhqk", "bhqk,bhkd->bhqd", "bqhd,bkhd->bhqk",
      "bsd,dhe->bshe", "bshe,hed->bsd", "te,ted->td", "...d,hde->...he")
  requires: ["is_equation(equation, x)", "lengths_agree(equation, x)"]
  unspecified: is_disputed(equation, x)
  shape: result_shape(equation, x)
  reference: einsum.einsum
  accuracy: {length: "numel(summed_lengths(equation, x))"}
  stored: einsum.stored
  gradient_stored: 0
  unjudged: einsum.unjudged
  legacy_names: null
  calls:
    aten: einsum.default(equation, x)
    aten_backward: [diagonal_backward.default]
    onnx: Einsum(*x, equation=equation)
    paddle: einsum(equation, *x)
    jax: numpy.einsum(equation, *x)
