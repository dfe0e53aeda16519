- op: hann_window
  like: cosine_window
  doc: >
    0.5 - 0.5 * cos(2 * pi * i / N), where N is the length if `periodic`, and else one less. A window of one sample is 1.
  calls:
    aten:
      - hann_window.periodic(window_length, periodic, dtype=dtype)
      - hann_window.default(window_length, dtype=dtype)
    onnx: HannWindow(window_length, periodic=periodic, output_datatype=dtype) if window_length != 1
    paddle: audio.functional.get_window("hann", window_length, periodic, dtype)
    jax: numpy.hanning via cosine_window("hanning", window_length, periodic, dtype)
