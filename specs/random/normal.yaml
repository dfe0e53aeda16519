- op: normal
  like: normal_sampler
  doc: Normal with this mean and standard deviation.
  aliases: [gaussian, randn]
  registry_name: gaussian
  args: (IntArray shape, float mean = 0, float std = 1, DataType dtype = DataType::FLOAT32)
  draw: {shape: dims()}
  shape: shape
  calls:
    aten: ["randn.default(shape, dtype=dtype)", "normal.float_float(mean, std, shape, dtype=dtype)"]
    onnx: RandomNormal(shape=shape, mean=mean, scale=std, dtype=dtype) if len(shape) > 0
    paddle: tensor.random.gaussian(shape, mean, std, dtype=dtype)
    jax: random.normal via normal(shape, mean, std, dtype)
