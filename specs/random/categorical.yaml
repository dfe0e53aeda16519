- op: categorical
  like: sampler
  doc: For each row of logits, num_samples indices, drawn with replacement from its softmax.
  args: (Tensor logits, int num_samples = 1)
  inputs:
    logits: {shape: "[rows, tokens]", drawn_by: choosing.logits}
  draw:
    num_samples: [1, 2, 16]
  requires: ["rank(logits) == 2", "logits[1] > 0", "num_samples > 0"]
  assumes: logits < inf and any(isfinite(logits), -1)
  shape: "[logits[0], num_samples]"
  out_dtype: int64
  reference: choosing.categorical
  distribution: {cdf: choosing.categorical_cdf, support: the index of a logit above minus infinity}
  calls: {onnx: "Multinomial via categorical(logits, num_samples)", jax: "random.categorical via categorical(logits, num_samples)"}
