- op: pixel_shuffle
  like: pixel_blocks
  doc: >
    Images whose channels are spread over blocks of upscale_factor by upscale_factor pixels. In the mode CRD the channels
    of one block are adjacent, as in torch and Paddle; in DCR those of one pixel are, as in TensorFlow.
  args: (Tensor x, int upscale_factor = 1, str data_format = "NCHW", str mode = "CRD")
  let:
    block: upscale_factor
  inputs:
    x: "[*one_of([short(1, 3)], [short(1, 3)], [short(1, 3)], [], [2, 3]), *insert([height, width], channel_axis, channels * block ** 2)]"
  draw:
    upscale_factor: [2, 2, 3, 4, 1]
  requires: ["rank(x) >= 3", "block >= 1", "x[channel_axis] % block ** 2 == 0"]
  shape: "[*x[:-3], *insert([n * block for n in remove(x[-3:], channel_axis)], channel_axis, x[channel_axis] // block ** 2)]"
  calls:
    aten: pixel_shuffle.default(x, upscale_factor)
    onnx: DepthToSpace(x, blocksize=upscale_factor, mode=mode) if rank(x) == 4
    paddle: nn.functional.pixel_shuffle(x, upscale_factor, data_format) if rank(x) == 4
    paddle_lite: pixel_shuffle(x, upscale_factor=upscale_factor) if rank(x) == 4
