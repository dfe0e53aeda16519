- op: divide
  doc: x / y.
  aliases: [elementwise_div]
  args: (Tensor x, Tensor y, int axis = -1)
  output: Tensor(out)
  dtypes: [float, complex]
  elementwise: true
  shape: broadcast(x, y, axis)
  lod: x
  reference: elementwise.divide
  accuracy:
    model: arithmetic
    ulps: 4 if is_complex(x) else 2
  # No standard says what complex division does at the ends of the range, zero and infinity included.
  unjudged: >
    is_complex(x) and (max(abs(x), abs(y), abs(out)) > largest / 4
    or abs(y) < 4 / largest or 0 < abs(x) < 4 / largest)
  inplace: (x -> out)
  backward: divide_grad
