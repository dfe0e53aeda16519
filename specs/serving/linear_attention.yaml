- op: linear_attention
  like: tensor_op
  doc: >
    A recurrence over q, k and v [batch, length, heads * width], with a state S [batch, heads, k's width, v's width] that
    starts at state or at 0. For each token, S is multiplied by exp(decay), gains the outer product of k and u, and gives
    out = scale * q @ S. u is v, or with beta the delta rule's beta * (v - k @ S). decay has a value for each head of S or
    for each of its rows, and beta for each head or one for all. scale is by default 1 / sqrt(k's width). A run of q's heads
    shares one of k and v; with v_num_heads, a run of v's heads shares one of q and k instead.
  args: >
    (Tensor q, Tensor k, Tensor v, Tensor state, Tensor decay, Tensor beta, int q_num_heads, int kv_num_heads,
    int v_num_heads = 0, double scale = 0)
  output: Tensor(out), Tensor(state_out)
  optional: state, decay, beta
  default_means: {scale: k_width ** -0.5}
  let:
    heads: v_num_heads or kv_num_heads
    k_width: k[2] // kv_num_heads
    v_width: v[2] // heads
  inputs:
    # The state has the product of two widths, and the reference takes one step for each token.
    q: "[short(1, 2), min(places, 261), q_num_heads * min(width, 129)]"
    k: {shape: "[*q[:2], q[2] // q_num_heads * kv_num_heads]", drawn_by: linear_attention.drawn_keys}
    v: "[*q[:2], heads * min(columns, 129)]"
    state: "[q[0], heads, k_width, v_width]"
    decay: {shape: "[*q[:2], heads * one_of(1, 1, k_width)]", range: [-inf, 0], drawn_by: linear_attention.drawn_decay}
    beta: {shape: "[*q[:2], one_of(heads, heads, 1)]", range: [0, 1]}
  draw:
    kv_num_heads: one_of(1, 2)
    v_num_heads: kv_num_heads * one_of(0, 0, 0, 2)
    q_num_heads: kv_num_heads * (1 if v_num_heads else one_of(1, 1, 2))
    scale: [1, 0.125, 0.3]
  requires:
    - rank(q) == 3 and rank(k) == 3 and rank(v) == 3 and q[:2] == k[:2] and q[:2] == v[:2]
    - kv_num_heads > 0 and q_num_heads > 0 and v_num_heads >= 0
    - q_num_heads % kv_num_heads == 0 and v_num_heads % kv_num_heads == 0 and (v_num_heads == 0 or q_num_heads == kv_num_heads)
    - k_width > 0 and v_width > 0 and k[2] == kv_num_heads * k_width and q[2] == q_num_heads * k_width and v[2] == heads * v_width
    - state is none or state == [q[0], heads, k_width, v_width]
    - decay is none or decay == [*q[:2], heads] or decay == [*q[:2], heads * k_width]
    - beta is none or beta == [*q[:2], heads] or beta == [*q[:2], 1]
  unspecified: scale < 0
  shape: {out: "[*q[:2], max(q_num_heads, heads) * v_width]", state_out: "[q[0], heads, k_width, v_width]"}
  reference: linear_attention.linear_attention
  accuracy:
    out: {scale: linear_attention.out_scale, length: "q[1] + k_width", underflows: true, intermediates: linear_attention.largest_product}
    state_out: {scale: linear_attention.last_state_scale, length: "q[1] + k_width", underflows: true, intermediates: linear_attention.largest_product}
  stored: {out: linear_attention.out_stored, state_out: linear_attention.last_state_stored}
  gradient_stored:
    q: linear_attention.q_stored
    k: linear_attention.k_stored
    v: linear_attention.v_stored
    state: linear_attention.state_stored
    decay: linear_attention.decay_stored
    beta: linear_attention.beta_stored
  cancelling_terms: {decay: linear_attention.decay_terms}
  unjudged: linear_attention.unjudged
  calls:
    onnx: LinearAttention via linear_attention(q, k, v, state, decay, beta, q_num_heads, kv_num_heads, v_num_heads, scale)
