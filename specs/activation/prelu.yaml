- op: prelu
  like: binary
  doc: x where it is positive, else alpha * x. The slopes in alpha broadcast to the shape of x.
  args: (Tensor x, Tensor alpha)
  # ONNX refuses slopes that make the result larger than x, and torch takes them.
  unspecified: broadcast(x, alpha) != x
  shape: broadcast(x, alpha)
  reference: pointwise.prelu
  precise: precise_pointwise.prelu
  accuracy: arithmetic
  gradient_stored: 0
  # Zero times infinity, in the branch that either side of the kink may take.
  unjudged: x == 0 and not isfinite(alpha)
  kinks: x == 0
  calls:
    aten: _prelu_kernel.default
    aten_backward: _prelu_kernel_backward.default
    onnx: PRelu
    paddle: nn.functional.prelu via prelu
    paddle_lite: prelu via prelu if rank(x) > 1 and (rank(alpha) < rank(x) or shape(alpha)[0] == 1)
