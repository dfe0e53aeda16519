- op: foreach_addcdiv
  like: foreach_ternary
  doc: x + scalars * y / z for each member. scalars has a number for each member, or one for all.
  accuracy:
    # The product or the quotient may come first, and may underflow.
    scale: abs(x) + abs(out) + smallest_normal * abs(scalars) + smallest_normal / abs(z)
    intermediates: [y / z * narrowing, scalars * y * narrowing, scalars * y / z * narrowing]
  # The number, and the whole quotient.
  stored: 2 * abs(out - x)
  # y / z, which is divided by z again.
  gradient_stored: {x: 0, y: 0, z: 4 * abs((out - x) / z)}
  calls:
    aten:
      - _foreach_addcdiv.Scalar(x, y, z, scalars[0]) if len(scalars) == 1
      - _foreach_addcdiv.ScalarList(x, y, z, scalars) if len(scalars) == len(x)
