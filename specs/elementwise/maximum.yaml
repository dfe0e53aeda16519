- op: maximum
  like: extremum
  doc: The larger of x and y; NaN if either is NaN.
  dtypes: [bool, int, float]
  on_request: [bool]
  aliases: [elementwise_max]
  extra: >
    (bool use_mkldnn = false, str mkldnn_data_type = "float32", bool use_quantizer = false,
    str x_data_format = "", str y_data_format = "",
    float Scale_x = 1.0f, float Scale_y = 1.0f, float Scale_out = 1.0f)
  versions:
    - add: {Scale_y: 1.0}
  calls: {aten: maximum.default, onnx: Max, array_api: maximum, paddle: maximum, jax: numpy.maximum,
          paddle_lite: "elementwise_max(x, y, axis=axis)"}
