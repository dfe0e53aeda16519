- op: quantize_absmax
  like: quantized
  doc: >
    Symmetric quantisation with a scale for each row, or for each block of `block_rows` by `block_size` elements; 0
    stands for the whole axis. The scale is max(largest size in the block, epsilon) over the dtype's largest value.
  args: (Tensor x, DataType dtype = DataType::INT8, int block_size = 0, int block_rows = 1, float epsilon = 0)
  output: Tensor(out), Tensor(scale)
  dtypes: [float32, float16, bfloat16]
  let:
    rows: "1 if block_rows == 0 else (x[-2] + block_rows - 1) // block_rows"
    blocks: "1 if block_size == 0 else (x[-1] + block_size - 1) // block_size"
  inputs:
    x: "[*batch, width * max(block_size // 2, 1) if width < 8 else width]"
  draw:
    dtype: [int8, float8_e4m3fn, float8_e5m2, float8_e4m3fnuz]
    block_size: [0, 4, 32, 128]
    block_rows: one_of(1, 1, 1, 0, 2, 128) if rank(x) > 1 else 1
    epsilon: [0, 1e-10, 1e-4]
  requires: ["rank(x) >= (1 if block_rows == 1 else 2)", "block_size >= 0 and block_rows >= 0"]
  unspecified: epsilon < 0
  shape:
    out: x
    scale: "[*x[:-1], blocks] if block_rows == 1 else [*x[:-2], rows, blocks]"
  out_dtype: {out: dtype, scale: float32}
  accuracy:
    out: {model: exact, alternatives: quantization.absmax_alternatives}
    scale: arithmetic
  unjudged:
    out: quantization.has_no_absmax_scale
    # Zeros are zeros under any scale.
    scale: scale == 0
