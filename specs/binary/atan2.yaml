- op: atan2
  doc: The angle of the point with ordinate x and abscissa y, from -pi to pi.
  aliases: [arctan2]
  args: (Tensor x, Tensor y)
  output: Tensor(out)
  dtypes: [float]
  elementwise: true
  shape: broadcast(x, y)
  reference: binary.atan2
  accuracy: function
  backward: atan2_grad
  singular:
    # The angle jumps across the negative axis.
    x: x == 0 and y <= 0
    y: x == 0 and y == 0
  legacy_names: {x: X1, y: X2, out: Out}
