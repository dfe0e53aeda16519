- op: eigh
  like: square_matrix_op
  doc: >
    The eigenvalues of a Hermitian matrix in ascending order, and orthonormal eigenvectors as columns.
    Only the triangle that UPLO names is read.
  args: (Tensor x, str UPLO = "L")
  inputs:
    x:
      hermitian: true
      drawn_by: drawn_matrices.self_adjoint
  assumes:
    - x is one triangle of a Hermitian matrix that is far from overflow and underflow: drawn_matrices.is_hermitian
  draw: {UPLO: [L, U]}
  output: Tensor(eigenvalues), Tensor(eigenvectors)
  shape: {eigenvalues: "x[:-1]", eigenvectors: x}
  out_dtype: {eigenvalues: real(x)}
  reference: decompositions.eigh
  up_to_phase: {eigenvectors: columns}
  accuracy:
    eigenvalues: {scale: decompositions.eigenvalue_scale, underflows: true}
    eigenvectors: {scale: decompositions.eigenvector_scale}
  unjudged: {eigenvectors: decompositions.eigenvector_unjudged}
  residuals: decompositions.eigh_residuals
  cancelling_terms: decompositions.eigh_terms
  calls:
    aten: _linalg_eigh.default(x, UPLO, true)
    array_api: linalg.eigh via eigh(x, UPLO)
    paddle: linalg.eigh(x, UPLO)
    jax: numpy.linalg.eigh(x, UPLO, symmetrize_input=false)
