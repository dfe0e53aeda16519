- op: affine_grid_3d
  like: affine_grids
  doc: >
    A grid for grid_sample_3d: theta [batch, 3, 4] times (x, y, z, 1) for each element of a tensor of output_shape
    [batch, channels, depth, height, width], whose coordinates run from -1 to 1.
  let: {n: 3}
