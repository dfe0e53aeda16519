- op: hamming_window
  like: cosine_window
  doc: >
    alpha - beta * cos(2 * pi * i / N), where N is the length if `periodic`, and else one less. A window of one sample is 1.
    ONNX has alpha = 25 / 46 and beta = 21 / 46.
  args: >
    (int window_length, bool periodic = true, double alpha = 0.54, double beta = 0.46, DataType dtype = DataType::FLOAT32)
  draw:
    alpha: one_of(0.54, 25 / 46, 25 / 46, 0.6)
    beta: 21 / 46 if alpha == 25 / 46 else 0.46 if alpha == 0.54 else 0.3
  accuracy: {scale: abs(alpha) + abs(beta)}
  calls:
    aten:
      - hamming_window.periodic_alpha_beta(window_length, periodic, alpha, beta, dtype=dtype)
      - hamming_window.periodic_alpha(window_length, periodic, alpha, dtype=dtype)
      - hamming_window.periodic(window_length, periodic, dtype=dtype)
      - hamming_window.default(window_length, dtype=dtype)
    onnx: HammingWindow via hamming_window(window_length, periodic, alpha, beta, dtype)
    paddle: audio.functional.get_window("hamming", window_length, periodic, dtype)
    jax: numpy.hamming via cosine_window("hamming", window_length, periodic, dtype)
