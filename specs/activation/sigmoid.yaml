- op: sigmoid
  like: unary
  doc: 1 / (1 + exp(-x)).
  dtypes: [float, complex]
  on_request: [complex]
  precise: precise_activation.sigmoid
  accuracy:
    model: formula
    # Kernels take the exponential in base 2, which rounds x.
    scale: abs(x * out * (1 - out))
    underflows: true
  stored: 2 * abs(out)
  # The slope is taken from the saved output.
  gradient_stored: out * abs(1 - 2 * out)
  inplace: (x -> out)
  # No standard defines a complex quotient with an infinite part.
  unjudged: is_complex(x) and not isfinite(x)
  # Past this the period is shorter than any step of a numerical derivative.
  singular: abs(imag(x)) > 2 ** (20 if order == 1 else 10)
  # Kernels take out * (1 - out) from the rounded output, which may have been flushed.
  gradient_floor: abs(out) / eps if abs(out) < smallest_normal else abs(out)
  calls: {aten: sigmoid.default, aten_backward: sigmoid_backward.default,
          onnx: Sigmoid, paddle: nn.functional.sigmoid, jax: nn.sigmoid, paddle_lite: sigmoid}
