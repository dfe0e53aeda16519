- op: roi_pool
  like: region_pooling
  doc: >
    The largest element in each bin of each box (x1, y1, x2, y2), times spatial_scale, in the image of x [batch,
    channels, height, width] that batch_indices names; NaN if any is NaN, and 0 for a bin outside the image. The
    corners are rounded to elements, halves away from zero, and both belong to the box.
  args: >
    (Tensor x, Tensor boxes, Tensor batch_indices, int pooled_height = 1, int pooled_width = 1,
    float spatial_scale = 1.0)
  accuracy: exact
  unjudged: regions.pool_unjudged
  verify: regions.verify_roi_pool
  kinks: ties(x)
  calls:
    onnx: MaxRoiPool via roi_pool(x, boxes, batch_indices, [pooled_height, pooled_width], spatial_scale)
    paddle: vision.ops.roi_pool via roi_pool(x, boxes, batch_indices, [pooled_height, pooled_width], spatial_scale)
