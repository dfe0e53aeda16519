- op: normal_like
  like: normal_sampler
  doc: In the shape and dtype of x, normal with this mean and standard deviation.
  aliases: [randn_like]
  args: (Tensor x, float mean = 0, float std = 1)
  shape: x
  inplace: (x -> out)
  calls:
    aten: [randn_like.default, "normal_functional.default(x, mean, std)", "normal_.default(x, mean, std)"]
    onnx: RandomNormalLike(x, mean=mean, scale=std)
    paddle: normal_(x, mean, std)
