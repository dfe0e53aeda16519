- op: flatten2
  like: movement
  doc: x as a matrix. The axes before axis become its rows, and the others its columns.
  args: (Tensor x, int axis = 1)
  draw:
    axis: between(-rank(x), rank(x))
  requires: -rank(x) <= axis <= rank(x)
  shape: "[numel(x[:axis]), numel(x[axis:])]"
  reference: views.flatten2
  view: (x -> out)
  calls:
    onnx: Flatten(x, axis=axis)
    paddle_lite: flatten2(x, axis=axis) if axis >= 0
