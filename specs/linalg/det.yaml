- op: det
  like: square_matrix_op
  doc: The determinant of each matrix.
  inputs:
    x: {drawn_by: drawn_matrices.for_determinant}
  shape: x[:-2]
  accuracy: {scale: solvers.det_scale, underflows: true}
  unjudged: solvers.det_unjudged
  cancelling_terms: solvers.det_terms
  calls:
    aten: [linalg_det.default, "_linalg_det.default -> out, _, _"]
    onnx: Det
    array_api: linalg.det
    paddle: linalg.det
    jax: numpy.linalg.det
