- op: affine_grid
  like: affine_grids
  doc: >
    A grid for grid_sample: theta [batch, 2, 3] times (x, y, 1) for each element of a tensor of output_shape [batch,
    channels, height, width], whose coordinates run from -1 to 1.
  let: {n: 2}
