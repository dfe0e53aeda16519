- op: meshgrid
  like: movement
  doc: >
    Each vector spread over the grid that they all span. With `indexing` xy, the first two axes of the grid change
    places.
  args: (Tensor[] inputs, str indexing = "ij")
  output: Tensor[](out)
  inputs: {inputs: "[length()]"}
  draw: {indexing: [ij, xy]}
  let:
    sides: "[one[0] for one in inputs]"
  # torch and Paddle take a 0-d tensor as a vector, and NumPy flattens a matrix.
  unspecified: any(rank(one) != 1 for one in inputs)
  shape: "[swap(sides, 0, 1) if indexing == 'xy' and len(inputs) > 1 else sides for one in inputs]"
  view: (inputs -> out)
  legacy_names: {x: null, inputs: X}
  calls:
    aten:
      - meshgrid.indexing(inputs, indexing=indexing)
      - meshgrid.default(inputs)
    array_api: meshgrid(*inputs, indexing=indexing)
    paddle: meshgrid(*inputs)
    jax: numpy.meshgrid(*inputs, indexing=indexing)
