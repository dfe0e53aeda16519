- op: rsqrt
  like: complex_function
  doc: 1 / sqrt(x).
  precise: precise.rsqrt
  # The saved output is cubed, in two steps.
  gradient_stored: 3 * derivative
  # No standard defines a complex quotient by zero or infinity.
  unjudged: is_complex(x) and (x == 0 or not isfinite(x))
  # The cut and its ends.
  singular: imag(x) == 0 and real(x) <= 0
  calls: {aten: rsqrt.default, paddle: rsqrt, jax: lax.rsqrt, paddle_lite: rsqrt,
          onnx: via rsqrt}
