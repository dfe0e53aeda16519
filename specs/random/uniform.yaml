- op: uniform
  like: uniform_sampler
  doc: Uniform from min up to but without max.
  aliases: [rand]
  args: (IntArray shape, float min = 0, float max = 1, DataType dtype = DataType::FLOAT32)
  draw: {shape: dims()}
  shape: shape
  calls:
    aten: ["rand.default(shape, dtype=dtype)", "via uniform(shape, min, max, dtype)"]
    onnx: RandomUniform(shape=shape, low=min, high=max, dtype=dtype) if len(shape) > 0
    paddle: uniform(shape, dtype, min, max)
    jax: random.uniform via uniform(shape, min, max, dtype)
