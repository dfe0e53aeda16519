- op: isclose
  like: comparison
  doc: Whether abs(x - y) <= atol + rtol * abs(y). An infinity is close only to itself.
  args: (Tensor x, Tensor y, Scalar rtol = 1e-5, Scalar atol = 1e-8, bool equal_nan = false)
  dtypes: [float, complex]
  on_request: [complex]
  draw:
    rtol: [0.00001, 0, 0.001, 0.25]
    atol: [0.00000001, 0, 0.01, 1]
  # These are no tolerances.
  unspecified: not (0 <= rtol <= 1 and atol >= 0)
  unjudged: logic.isclose_unjudged
  legacy_names: null
  calls:
    aten: isclose.default(x, y, rtol, atol, equal_nan)
    paddle: isclose(x, y, float(rtol), float(atol), equal_nan) if shape(x) == shape(y)
    jax: numpy.isclose(x, y, rtol, atol, equal_nan)
