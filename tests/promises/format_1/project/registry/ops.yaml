- op: my_registered
  args: (Tensor x)
  output: Tensor(out)
  infer_meta: {func: UnchangedInferMeta}
  kernel: {func: my_registered}
  key_of_a_later_release: 1
