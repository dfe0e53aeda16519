"""The op whose case holds a few ONNX nodes as text, for nodes without a spec and for fused parts of a model."""

from opcheck.core import dtypes
from opcheck.spec import records
from opcheck.spec.model import Spec

_MEASURED = records.Accuracy(records.MEASURED)

# In the text, the case's `x.0` is called x0 and its `other.0` other0. The outputs are `out`, then `more`.
ONNX_GRAPH = Spec(
    op="onnx_graph",
    family="",
    origin="onnx.reference",
    prototype=records.Prototype(
        "(Tensor[] x, Tensor[] other, str graph)",
        inputs=(
            records.Input("x", is_list=True),
            records.Input("other", is_list=True, optional=True, dtypes=dtypes.KNOWN, is_held=True),
        ),
        attrs=(records.Attr("graph", "str"),),
        outputs=(
            records.Output("out", None, accuracy=_MEASURED),
            records.Output("more", None, is_list=True, accuracy=_MEASURED),
        ),
    ),
    dtype_rules=records.DtypeRules(dtypes.KNOWN),
    definition=records.Definition(records.Function("", "onnx.reference", "onnx.reference"), is_in_the_case=True),
)
UNLISTED = {ONNX_GRAPH.op: ONNX_GRAPH}  # ops that a case file may name, though no catalogue has them
