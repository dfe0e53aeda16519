- op: eigvalsh
  like: square_matrix_op
  doc: The eigenvalues of a Hermitian matrix in ascending order. Only the triangle that UPLO names is read.
  args: (Tensor x, str UPLO = "L")
  inputs:
    x:
      hermitian: true
      drawn_by: drawn_matrices.self_adjoint
  assumes:
    - x is one triangle of a Hermitian matrix that is far from overflow and underflow: drawn_matrices.is_hermitian
  draw: {UPLO: [L, U]}
  output: Tensor(eigenvalues)
  shape: x[:-1]
  out_dtype: real(x)
  reference: decompositions.eigvalsh
  accuracy: {scale: decompositions.eigenvalue_scale, underflows: true}
  residuals: decompositions.eigvalsh_residuals
  # Eigenvalues that meet have a kink.
  singular: decompositions.eigenvector_unjudged
  cancelling_terms: decompositions.eigvalsh_terms
  calls:
    aten: ["linalg_eigvalsh.default(x, UPLO)", "_linalg_eigh.default via eigh_without_vectors(x, UPLO) -> eigenvalues, _"]
    array_api: linalg.eigvalsh via eigvalsh(x, UPLO)
    paddle: linalg.eigvalsh(x, UPLO)
    jax: numpy.linalg.eigvalsh(x, UPLO, symmetrize_input=false)
