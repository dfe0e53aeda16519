- op: blackman_window
  like: cosine_window
  doc: >
    0.42 - 0.5 * cos(t) + 0.08 * cos(2 * t) for t = 2 * pi * i / N, where N is the length if `periodic`, and else one less.
    A window of one sample is 1.
  calls:
    aten:
      - blackman_window.periodic(window_length, periodic, dtype=dtype)
      - blackman_window.default(window_length, dtype=dtype)
    onnx: BlackmanWindow(window_length, periodic=periodic, output_datatype=dtype) if window_length != 1
    paddle: audio.functional.get_window("blackman", window_length, periodic, dtype)
    jax: numpy.blackman via cosine_window("blackman", window_length, periodic, dtype)
