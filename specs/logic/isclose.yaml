- op: isclose
  doc: Whether abs(x - y) <= atol + rtol * abs(y). An infinity is close only to itself.
  args: (Tensor x, Tensor y, Scalar rtol = 1e-5, Scalar atol = 1e-8, bool equal_nan = false)
  output: Tensor(out)
  dtypes: [float]
  elementwise: true
  draw:
    rtol: [0.00001, 0, 0.001, 0.25]
    atol: [0.00000001, 0, 0.01, 1]
  unspecified: not (0 <= rtol <= 1 and atol >= 0)
  shape: broadcast(x, y)
  reference: logic.isclose
  out_dtype: bool
  accuracy: exact
  # At the very limit, rounding decides. The last term is for tolerances that are subnormal in the dtype.
  unjudged: >
    x != y and isfinite(y) and abs(abs(x - y) - (atol + rtol * abs(y)))
    <= 4 * eps * (atol + rtol * abs(y)) + eps * smallest_normal * (1 + abs(y))
