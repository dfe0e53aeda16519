- op: mel_weight_matrix
  like: creation
  doc: >
    ONNX's triangular filters from the bins of a one-sided spectrum to mel bands. Each triangle has the height 1, and
    its corners lie on bins.
  args: >
    (int num_mel_bins, int dft_length, int sample_rate, float lower_edge_hertz, float upper_edge_hertz,
    DataType dtype = DataType::FLOAT32)
  draw:
    num_mel_bins: one_of(length(), length(), 40, 80)
    dft_length: one_of(2 * length() + 8, 2 * length() + 33, 400, 512)
    sample_rate: [8000, 16000, 22050, 44100]
    lower_edge_hertz: [0, 0, 20, 125]
    upper_edge_hertz: one_of(sample_rate / 2, sample_rate / 2, 3800)
  unspecified:
    - min(num_mel_bins, dft_length, sample_rate) < 1
    - not 0 <= lower_edge_hertz < upper_edge_hertz <= sample_rate / 2
  shape: "[dft_length // 2 + 1, num_mel_bins]"
  accuracy: arithmetic
  unjudged: creation.has_a_corner_on_the_brink
  calls:
    onnx: >
      MelWeightMatrix via
      mel_weight_matrix(num_mel_bins, dft_length, sample_rate, lower_edge_hertz, upper_edge_hertz, dtype)
