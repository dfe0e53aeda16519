- op: max_unpool3d
  like: max_unpooling
  doc: >
    Zeros [batch, channels, *output_size], with each element of x [batch, channels, depth, height, width] at the place
    that its index names. An index counts the elements of its own plane, or as in ONNX those of the whole tensor. Of
    the elements that share an index, any may win.
  let: {n: 3}
  calls:
    aten: max_unpool3d.default via max_unpool(x, indices, output_size)
