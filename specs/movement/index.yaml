- op: index
  like: advanced_indexing
  doc: >
    NumPy's advanced indexing, with one tensor of indices for each of the axes, or for the first axes if none is given.
    The indices broadcast, and a negative one counts from the end. Their shape takes the place of the axes if those
    are adjacent, and else comes first.
  args: (Tensor x, Tensor[] indices, int[] axes = {})
  shape: picked
  reference: advanced_indexing.index
  calls:
    aten: index.Tensor | _unsafe_index.Tensor via index(x, indices, axes)
    onnx: Gather via index(x, indices, axes) if len(indices) == 1 and len(axes) < 2
    array_api: via index if len(indices) == rank(x)
    # Paddle reads a 0-d index as a number.
    paddle: via index(x, indices, axes) if not [one for one in indices if rank(one) == 0]
    jax: via index(x, indices, axes)
