- op: rotary_embedding
  like: tensor_op
  doc: >
    Rotates pairs (a, b) of x [batch, heads, length, width] to (a cos - b sin, b cos + a sin). A pair is element i of each
    half, or if interleaved two neighbours. The tables cos and sin are [length, width / 2], and need no gradient.
  args: (Tensor x, Tensor cos, Tensor sin, bool interleaved = false)
  inputs:
    x: "[short(1, 2), short(1, 2), places, 2 * pairs]"
    cos: {shape: "[x[2], x[3] // 2]", range: [-1, 1]}
    sin: {shape: cos, range: [-1, 1]}
  requires: ["rank(x) == 4", "cos == sin", "rank(cos) == 2 and cos[0] == x[2] and 2 * cos[1] == x[3]"]
  # There is no pair to rotate.
  unspecified: x[3] == 0
  shape: x
  accuracy: {scale: network.rotary_scale}
  stored: network.rotary_stored
  gradient_stored: {x: 0}
  # The tables are constants, so a kernel need not give their gradients.
  singular: {cos: true, sin: true}
  calls: {aten: "via rotary_embedding(x, cos, sin, interleaved)",
          onnx: "RotaryEmbedding via rotary_embedding(x, cos, sin, interleaved)"}
