- op: cumprod
  like: tensor_op
  doc: >
    The running product along an axis. With exclusive an element is left out of its own product, and with reverse the
    product runs from the end. Integers multiply to int64.
  args: (Tensor x, int dim = -1, bool exclusive = false, bool reverse = false)
  dtypes: [all]
  on_request: [bool]
  inputs:
    x: {drawn_by: reduction.with_moderate_product}
  draw: {dim: axis_of(x)}
  requires: in_rank(x, dim)
  # A 0-d tensor has no axis to name.
  unspecified: rank(x) == 0
  shape: x
  out_dtype: int64 if is_integer(x) else x
  accuracy:
    model: formula
    scale: abs(out)
    length: x[dim]
  stored: 2 * abs(out)
  gradient_stored: 0
  unjudged: scan.cumprod_unjudged
  legacy_names: {x: X, out: Out}
  calls: {aten: "cumprod.default(x, dim)", array_api: "cumulative_prod(x, axis=dim)",
          onnx: "CumProd(x, dim, exclusive=exclusive, reverse=reverse)",
          paddle: "cumprod(x, dim)", jax: "numpy.cumprod(x, dim)"}
