- op: reverse_sequence
  like: movement
  doc: x with the first sequence_lens[i] steps of each sequence i in reverse order. The steps after those stay.
  args: (Tensor x, Tensor sequence_lens, int batch_axis = 1, int time_axis = 0)
  inputs:
    x: "[first, second, *features]"
    sequence_lens:
      shape: "[x[batch_axis]]"
      dtypes: [int32, int64]
      range: [0, "x[time_axis]"]
  draw:
    batch_axis: [1, 0]
    time_axis: 1 - batch_axis
  requires: ["rank(x) >= 2", "batch_axis != time_axis", "sequence_lens == [x[batch_axis]]"]
  # ONNX has only the first two axes, and TensorFlow any.
  unspecified: batch_axis not in [0, 1] or time_axis not in [0, 1]
  shape: x
  reference: rearranging.reverse_sequence
  calls:
    onnx: ReverseSequence(x, int64(sequence_lens), batch_axis=batch_axis, time_axis=time_axis)
