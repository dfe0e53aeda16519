- op: copy
  like: tensor_op
  doc: >
    src broadcast to the shape of x and cast to its dtype, as `cast` does it. The values of x do not count.
    The dtype under test is that of src.
  args: (Tensor x, Tensor src)
  dtypes: [all]
  on_request: [complex]
  inputs:
    x: {shape: "[*dims]", dtypes: [all]}
    src: one_of(x, x, [one_of(n, 1) for n in x], x[between(0, rank(x)):])
  requires: ["rank(src) <= rank(x)", "all(n == 1 or n == m for n, m in zip(src, x[rank(x) - rank(src):]))"]
  # Setting an item drops leading ones in NumPy and in torch.
  unspecified: rank(src) > rank(x) and numel(src[:rank(src) - rank(x)]) == 1
  shape: x
  out_dtype: x
  reference: views.copy
  accuracy: copy
  unjudged: views.copy_unjudged
  inplace: (x -> out)
  calls:
    aten: copy.default via copy
