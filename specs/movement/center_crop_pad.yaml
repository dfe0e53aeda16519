- op: center_crop_pad
  like: movement
  doc: >
    x cropped, or padded with zeros, about its centre to the given lengths along the axes, or along all if none is given.
    Of an odd number of elements, the extra one is cropped or added at the end.
  args: (Tensor x, IntArray shape, int[] axes = {})
  let:
    named: axes or range(rank(x))
  draw:
    axes: distinct_axes(x, 0)
    shape: >
      [one_of(n, n + 1, n + between(2, 5), max(n - 1, 1), max(n - between(2, 9), 1)) for n in lengths(x, named)]
  requires: ["in_rank(x, axes)", "len(shape) == len(named)", "all(n >= 0 for n in shape)"]
  # ONNX leaves a repeated axis open.
  unspecified: ["rank(x) == 0", "not distinct(x, axes)"]
  shape: replace(x, named, shape)
  reference: rearranging.center_crop_pad
  calls:
    onnx: CenterCropPad(x, shape, axes=axes or none)
