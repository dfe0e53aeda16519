- op: pad
  doc: x with a constant around it. paddings has the widths before and after each axis, from the first axis on.
  args: (Tensor x, int[] paddings, Scalar pad_value = 0)
  output: Tensor(out)
  dtypes: [all]
  draw:
    paddings: "[one_of(0, 0, 0, 1, 1, 2, 3) for i in range(2 * rank(x))]"
    pad_value: element()
  # Frameworks crop for a negative width, and each has its own reading of a shorter list.
  unspecified: ["rank(x) == 0", "len(paddings) != 2 * rank(x)", "any(n < 0 for n in paddings)"]
  shape: "[before + n + after for before, n, after in zip(paddings[::2], x, paddings[1::2])]"
  reference: movement.pad
  accuracy: copy
  backward: pad_grad
  legacy_names: {x: X, out: Out}
