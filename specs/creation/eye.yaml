- op: eye
  like: creation
  doc: A matrix with ones on the diagonal k, which lies above the main one if k is positive.
  args: (int num_rows, int num_columns, int k = 0, DataType dtype = DataType::FLOAT32)
  dtypes: [all]
  draw:
    num_rows: length()
    num_columns: one_of(length(), length(), num_rows)
    k: one_of(0, between(-num_rows, num_columns), between(-num_rows - 2, num_columns + 2))
  shape: "[num_rows, num_columns]"
  calls:
    aten:
      - eye.default(num_rows, dtype=dtype) if num_columns == num_rows
      - eye.m(num_rows, num_columns, dtype=dtype)
    array_api: eye(num_rows, num_columns, k=k, dtype=dtype)
    paddle: eye(num_rows, num_columns, dtype)
    jax: numpy.eye(num_rows, num_columns, k, dtype)
