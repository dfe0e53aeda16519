- op: stft
  like: tensor_op
  doc: >
    The Fourier transforms of windowed frames of x [batch, samples], as [batch, bins, frames]. x is not padded.
    normalized divides by sqrt(n_fft).
  args: (Tensor x, Tensor window, int n_fft, int hop_length, bool normalized = false, bool onesided = true)
  dtypes: [float32, float64]
  let:
    frames: (x[1] - n_fft) // hop_length + 1
  inputs:
    x: "[short(1, 2), n_fft + max(more - 1, 0) * (1 + n_fft // 8) + between(0, 2)]"
    window: [n_fft]
  draw:
    n_fft: length()
    hop_length: one_of(1 + n_fft // 4, 1 + n_fft // 2, max(n_fft, 1), n_fft + 1)
  requires: ["rank(x) == 2", "window == [n_fft]", "hop_length > 0", "x[1] >= n_fft"]
  # Python APIs take a signal with no batch, and pad a short window.
  unspecified: ["rank(x) == 1", "rank(window) == 1 and window[0] < n_fft", "n_fft == 0 or x[0] == 0"]
  shape: "[x[0], n_fft // 2 + 1 if onesided else n_fft, frames]"
  out_dtype: complex(x)
  accuracy:
    scale: fft.stft_scale
    intermediates: fft.stft_intermediates
  legacy_names: {x: X, window: Window, out: Out}
  calls:
    aten: stft.default(x, n_fft, hop_length, none, window, normalized, onesided, true)
    onnx: STFT via stft(x, window, n_fft, hop_length, onesided)
    paddle: signal.stft(x, n_fft, hop_length, window=window, center=false, normalized=normalized, onesided=onesided)
