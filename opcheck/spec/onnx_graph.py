"""The op whose case holds a few ONNX nodes as text, for nodes without a spec and for fused parts of a model."""

from opcheck.core import dtypes
from opcheck.spec import model

_MEASURED = model.Accuracy(model.MEASURED)

# In the text, the case's `x.0` is called x0 and its `other.0` other0. The outputs are `out`, then `more`.
ONNX_GRAPH = model.Spec(
    op="onnx_graph",
    family="",
    origin="onnx.reference",
    prototype=model.Prototype(
        "(Tensor[] x, Tensor[] other, str graph)",
        inputs=(
            model.Input("x", is_list=True),
            model.Input("other", is_list=True, optional=True, dtypes=dtypes.KNOWN, is_held=True),
        ),
        attrs=(model.Attr("graph", "str"),),
        outputs=(
            model.Output("out", None, accuracy=_MEASURED),
            model.Output("more", None, is_list=True, accuracy=_MEASURED),
        ),
    ),
    dtype_rules=model.DtypeRules(dtypes.KNOWN),
    definition=model.Definition(model.Function("", "onnx.reference", "onnx.reference"), is_in_the_case=True),
)
UNLISTED = {ONNX_GRAPH.op: ONNX_GRAPH}  # ops that a case file may name, though no catalogue has them
