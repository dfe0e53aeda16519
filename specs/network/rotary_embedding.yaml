- op: rotary_embedding
  doc: >
    Rotates pairs (a, b) of x [batch, heads, length, width] to (a cos - b sin, b cos + a sin). A pair is element i of each
    half, or if interleaved two neighbours. The tables cos and sin are [length, width / 2], and need no gradient.
  args: (Tensor x, Tensor cos, Tensor sin, bool interleaved = false)
  output: Tensor(out)
  dtypes: [float]
  let:
    # Indices that give each element its pair's angle, and its partner.
    angle: "[..., [i // 2 if interleaved else i % cos[1] for i in range(x[3])]]"
    partner: "[..., [i + 1 - i % 2 * 2 if interleaved else (i + cos[1]) % x[3] for i in range(x[3])]]"
  inputs:
    x: "[between(1, 2), between(1, 2), min(places, 1025), 2 * min(pairs, 257)]"
    cos: {shape: "[x[2], x[3] // 2]", range: [-1, 1]}
    sin: {shape: cos, range: [-1, 1]}
  requires: ["rank(x) == 4", "cos == sin", "rank(cos) == 2 and cos[0] == x[2] and 2 * cos[1] == x[3]"]
  unspecified: x[3] == 0
  shape: x
  reference: network.rotary_embedding
  accuracy:
    scale: abs(x * cos[angle]) + abs(x[partner] * sin[angle]) + smallest_normal * (1 + narrowing / eps)
  backward: rotary_embedding_grad
  singular: {cos: true, sin: true}
