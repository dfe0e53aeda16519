- op: stft
  doc: >
    The Fourier transforms of windowed frames of x [batch, samples], as [batch, bins, frames]. x is not padded.
    normalized divides by sqrt(n_fft).
  args: (Tensor x, Tensor window, int n_fft, int hop_length, bool normalized = false, bool onesided = true)
  output: Tensor(out)
  dtypes: [float32, float64]
  let:
    frames: (x[1] - n_fft) // hop_length + 1
    # An index that makes [batch, n_fft, frames] of x.
    framed: "[..., [range(i, i + frames * hop_length, hop_length) for i in range(n_fft)]]"
  inputs:
    x: "[between(1, 2), n_fft + min(max(more - 1, 0), 256) * (1 + n_fft // 8) + between(0, 2)]"
    window: [n_fft]
  draw:
    n_fft: min(length(), 1025)
    hop_length: one_of(1 + n_fft // 4, 1 + n_fft // 2, max(n_fft, 1), n_fft + 1)
  requires: ["rank(x) == 2", "window == [n_fft]", "hop_length > 0", "x[1] >= n_fft"]
  # Python APIs take a signal with no batch, and pad a short window.
  unspecified: ["rank(x) == 1", "rank(window) == 1 and window[0] < n_fft", "n_fft == 0 or x[0] == 0"]
  shape: "[x[0], n_fft // 2 + 1 if onesided else n_fft, frames]"
  out_dtype: complex(x)
  reference: fft.stft
  accuracy:
    # The bound of the model `fft`, for each frame.
    scale: >
      (1 + log(n_fft)) / 3 * (abs(out) + sqrt(sum((x[framed] * window[:, none]) ** 2, 1) / (n_fft if normalized else 1)))
      + amax(abs(out), 1) / 8 + n_fft * smallest_normal
    # Bluestein's algorithm convolves at up to four times the length, and divides by that last.
    intermediates: 8 * n_fft * sum(abs(x[framed] * window[:, none]), 1)
  backward: stft_grad
  legacy_names: {x: X, window: Window, out: Out}
