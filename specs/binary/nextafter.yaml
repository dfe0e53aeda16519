- op: nextafter
  like: binary
  doc: The next value of the dtype after x in the direction of y.
  accuracy: exact
  backward: null
  calls: {aten: nextafter.default, array_api: nextafter, paddle: nextafter, jax: numpy.nextafter}
