- op: softshrink
  like: unary
  doc: x moved towards 0 by the threshold, and 0 within it; NaN for NaN.
  args: (Tensor x, float threshold = 0.5)
  draw:
    threshold: [0.5, 0, 0.1, 1, 3]
  requires: threshold >= 0
  precise: precise_activation.softshrink
  accuracy:
    model: formula
    scale: 0
  # A 16-bit kernel may round the threshold.
  stored: threshold if abs(x) > threshold * (1 - eps) else 0
  gradient_stored: 0
  kinks: [x == threshold, x == -threshold]
  calls: {aten: "softshrink.default(x, threshold)", aten_backward: softshrink_backward.default,
          onnx: "Shrink(x, bias=threshold, lambd=threshold)", paddle: "nn.functional.softshrink(x, threshold)"}
