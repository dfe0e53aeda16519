- op: uniform_like
  like: uniform_sampler
  doc: In the shape and dtype of x, uniform from min up to but without max.
  aliases: [rand_like]
  args: (Tensor x, float min = 0, float max = 1)
  shape: x
  inplace: (x -> out)
  calls:
    aten: [rand_like.default, "uniform.default(x, min, max)", "uniform_.default(x, min, max)"]
    onnx: RandomUniformLike(x, low=min, high=max)
    paddle: uniform_(x, min, max)
