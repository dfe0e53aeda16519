- op: dropout_with_mask
  like: dropping
  doc: Dropout in training, and the mask of the elements that were kept.
  args: (Tensor x, float p = 0.5)
  output: Tensor(out), Tensor(mask)
  out_dtype: {mask: bool}
  accuracy: {mask: exact}
  distribution: {cdf: sampling.mask_cdf}
  # Dropping an infinity may multiply it by zero.
  unjudged: {out: not mask and not isfinite(x)}
  calls:
    aten: native_dropout.default(x, p, true) -> out, mask
    aten_backward: native_dropout_backward.default
    onnx: Dropout via dropout_with_mask(x, p)
