- op: hardmax
  like: along_axis
  doc: 1 at the first of the largest elements along an axis, and 0 elsewhere.
  # An empty row has no largest element.
  may_refuse: x[axis] == 0
  reference: pointwise.hardmax
  accuracy: exact
  # A NaN may be chosen or passed over, as in argmax.
  unjudged: any(isnan(x), axis)
  backward: null
  calls: {onnx: "Hardmax(x, axis=axis)"}
