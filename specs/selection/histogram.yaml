- op: histogram
  like: tensor_op
  doc: >
    How many elements lie in each of so many equal bins from min to max. A bin holds its lower edge, and the last one
    both; NaN lies in none. If min equals max, they are the least and the greatest element.
  args: (Tensor input, int64_t bins = 100, Scalar min = 0, Scalar max = 0)
  dtypes: [float, int32, int64]
  inputs:
    input:
      # Edges that come from the elements must be finite, and so must their distance.
      range: ["-2 ** 62 if min == max else none", "2 ** 62 if min == max else none"]
      drawn_by: selection.near_bin_edges
  draw:
    bins: [1, 2, 3, 7, 8, 49, 64]
    min: one_of(0, 0, -4, 1, -2)
    max: one_of(min + bins, min + bins, min + max(bins - 1, 1), min + 8, min + 3)
  requires: ["bins > 0", "min <= max"]
  # Some take the elements' ends for any two equal numbers, and others only for zeros.
  unspecified: min == max != 0
  shape: "[bins]"
  out_dtype: int64
  accuracy: exact
  unjudged: selection.has_an_element_on_the_brink
  backward: null
  calls:
    aten: histc.default(input, bins, min, max)
    paddle: histogram(input, bins, min, max)
    jax: numpy.histogram via histogram(input, bins, min, max)
