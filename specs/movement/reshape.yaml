- op: reshape
  like: movement
  doc: The elements of x, in row-major order, in another shape. One length may be -1, and is then what the others leave.
  aliases: [reshape2]
  args: (Tensor x, IntArray shape)
  let:
    known: numel([n for n in shape if n != -1])
  draw:
    shape: >
      x if 0 in x else one_of([] if numel(x) == 1 else [-1], x[::-1], factors(numel(x), between(1, 4)),
      factors(numel(x), 2), replace(factors(numel(x), 3), between(0, 2), -1))
  requires:
    - all(n >= -1 for n in shape) and sum(n == -1 for n in shape) <= 1
    - numel(x) % known == 0 if -1 in shape else numel(x) == known
  unspecified:
    # Paddle and ONNX read a 0 as the length that x has there, and NumPy and torch as zero.
    - any(i >= rank(x) or x[i] != 0 for i in range(len(shape)) if shape[i] == 0)
    - 0 in shape and -1 in shape
  shape: "[numel(x) // known if n == -1 else n for n in shape]"
  view: (x -> out)
  calls:
    aten:
      - reshape.default(x, shape)
      - view.default(contiguous(x), shape)
      - _unsafe_view.default(contiguous(x), shape)
    onnx: Reshape(x, shape)
    array_api: reshape(x, shape)
    paddle: reshape(x, shape)
    jax: numpy.reshape(x, shape)
    paddle_lite: reshape2(x, shape=shape) if numel(shape) != 0
