- op: pixel_unshuffle
  like: pixel_blocks
  doc: The inverse of pixel_shuffle. Blocks of downscale_factor by downscale_factor pixels become channels.
  args: (Tensor x, int downscale_factor = 1, str data_format = "NCHW", str mode = "CRD")
  let:
    block: downscale_factor
  inputs:
    x: "[*one_of([short(1, 3)], [short(1, 3)], [short(1, 3)], [], [2, 3]), *insert([height * block, width * block], channel_axis, channels)]"
  draw:
    downscale_factor: [2, 2, 3, 4, 1]
  requires: ["rank(x) >= 3", "block >= 1", "all(n % block == 0 for n in remove(x[-3:], channel_axis))"]
  shape: "[*x[:-3], *insert([n // block for n in remove(x[-3:], channel_axis)], channel_axis, x[channel_axis] * block ** 2)]"
  calls:
    aten: pixel_unshuffle.default(x, downscale_factor)
    onnx: SpaceToDepth via pixel_unshuffle(x, downscale_factor) if rank(x) == 4 and mode == "DCR"
    paddle: nn.functional.pixel_unshuffle(x, downscale_factor, data_format) if rank(x) == 4
