- op: roi_align
  like: region_pooling
  doc: >
    The mean of bilinear samples in each bin of each box (x1, y1, x2, y2), times spatial_scale, in the image of x
    [batch, channels, height, width] that batch_indices names. A bin has sampling_ratio samples along each axis, or if
    that is not positive, its size rounded up. An aligned box is moved back by half an element; any other is at least
    one element large. A sample more than one element outside the image is 0.
  args: >
    (Tensor x, Tensor boxes, Tensor batch_indices, int pooled_height = 1, int pooled_width = 1,
    float spatial_scale = 1.0, int sampling_ratio = -1, bool aligned = false)
  draw:
    sampling_ratio: [-1, 0, 1, 2, 2, 3]
  accuracy:
    scale: regions.align_scale
    length: 4 * (sampling_ratio ** 2 if sampling_ratio > 0 else (x[2] // pooled_height + 1) * (x[3] // pooled_width + 1))
    intermediates: regions.align_sums
  # The weights, and the sum before it is divided.
  stored: regions.align_stored
  gradient_stored: 0
  unjudged: regions.align_unjudged
  calls:
    onnx: >
      RoiAlign via roi_align(x, boxes, batch_indices, pooled_height, pooled_width, spatial_scale, sampling_ratio, aligned)
    paddle: >
      vision.ops.roi_align via roi_align(x, boxes, batch_indices, [pooled_height, pooled_width], spatial_scale,
      sampling_ratio, aligned)
