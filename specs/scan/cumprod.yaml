- op: cumprod
  doc: >
    The running product along an axis. With exclusive an element is left out of its own product, and with reverse the
    product runs from the end. Integers multiply to int64.
  args: (Tensor x, int dim = -1, bool exclusive = false, bool reverse = false)
  output: Tensor(out)
  dtypes: [float, int, complex]
  draw: {dim: axis_of(x)}
  requires: in_rank(x, dim)
  unspecified: rank(x) == 0
  shape: x
  out_dtype: int64 if is_integer(x) else x
  reference: scan.cumprod
  functions: scan.product_leaves_range
  accuracy:
    model: formula
    scale: abs(out)
    length: x[dim]
  # A parallel scan multiplies any run of neighbours first. A complex product's smaller part underflows sooner.
  unjudged: >
    not is_integer(x) and product_leaves_range(x, dim, exclusive, reverse,
    smallest_normal / eps if is_complex(x) else smallest_normal, largest)
  backward: cumprod_grad
  legacy_names: {x: X, out: Out}
