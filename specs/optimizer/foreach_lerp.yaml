- op: foreach_lerp
  like: foreach
  doc: >
    x + weight * (y - x) for each member. In place of the list weight, scalars may have a number for each member, or
    one for all.
  args: (Tensor[] x, Tensor[] y, Tensor[] weight, Scalar[] scalars = {})
  optional: weight
  inputs: {y: x, weight: "one_of(x, none)"}
  draw:
    scalars: "[] if weight else [one_of(0.1, 0.001, 0.9, 0, 1, -2.5) for one in one_of(x, x[:1])]"
  requires: ["y == x", "not weight or weight == x", "len(scalars) in [0, 1, len(x)]"]
  unspecified:
    - (len(weight) > 0) == (len(scalars) > 0)
    # A framework that loops over the members broadcasts them.
    - (len(y) == len(x) and y != x) or (len(weight) == len(x) and weight != x)
  accuracy:
    # The terms of the documented formula, and what may overflow in it.
    scale: abs(x) + abs(scalars if weight is none else weight) * (abs(x) + abs(y))
    intermediates: [y - x, (scalars if weight is none else weight) * (y - x)]
  stored: optimizer.lerp_stored
  # That formula has infinity less infinity, or times zero.
  unjudged: isinf(x) or isinf(y) or isinf(scalars if weight is none else weight)
  calls:
    aten:
      - _foreach_lerp.List(x, y, weight) if weight
      - _foreach_lerp.Scalar(x, y, scalars[0]) if len(scalars) == 1
      - _foreach_lerp.ScalarList(x, y, scalars) if len(scalars) == len(x)
