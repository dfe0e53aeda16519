"""Models for the tests, and ONNX Runtime with a fault planted in one kind of node."""

import numpy as np
import onnx
from onnx import numpy_helper, parser

# A little of a convolutional network and of a transformer. No spec has an LRN without a bias, so that is measured.
NETWORK = """
<ir_version: 10, opset_import: ["" : 20]>
network (float[N, 3, 8, 8] image, int64[N, T] ids) => (float[N, 4] scores, float[N, T, 16] hidden) {
    [stem_conv] a = Conv <pads = [1, 1, 1, 1], kernel_shape = [3, 3]> (image, filters)
    [stem_norm] b = InstanceNormalization (a, gain4, bias4)
    [stem_act] c = LeakyRelu <alpha = 0.1> (b)
    [stem_lrn] d = LRN <size = 7, alpha = 0.5, bias = 0.0> (c)
    [stem_pool] e = MaxPool <kernel_shape = [2, 2], strides = [2, 2]> (d)
    [stem_resize] f = Resize <mode = "linear"> (e, "", scales)
    [stem_depth] g = SpaceToDepth <blocksize = 2> (f)
    [stem_global] h = GlobalAveragePool (g)
    [stem_flat] i = Flatten (h)
    [stem_gemm] j = Gemm <transB = 1, alpha = 0.5> (i, head, bias4)
    [stem_softmax] scores = Softmax (j)
    [text_embed] k = Gather (table, ids)
    [text_norm] l = LayerNormalization (k, gain16, bias16)
    [text_dense] m = MatMul (l, dense)
    [text_scale] n = Div (m, root2)
    [text_erf] o = Erf (n)
    [text_add] p = Add (o, one)
    [text_gate] q = Mul (m, p)
    [text_turn] r = Transpose <perm = [0, 2, 1]> (q)
    [text_scores] s = Einsum <equation = "btd,bds->bts"> (q, r)
    [text_unit] t = LpNormalization (s)
    [text_mean] u = ReduceMean (t, last)
    [text_sub] hidden = Sub (q, u)
}
"""
_SHAPES = {"filters": (4, 3, 3, 3), "gain4": (4,), "bias4": (4,), "head": (4, 16), "table": (5, 16)}
_SHAPES |= {"gain16": (16,), "bias16": (16,), "dense": (16, 16)}
_SETTINGS = {"scales": np.float32([1, 1, 2, 2]), "root2": np.float32(2**0.5), "one": np.float32(1)}


def model_of(text, **weights):
    model = parser.parse_model(text)
    model.graph.initializer.extend(numpy_helper.from_array(np.asarray(v), name) for name, v in weights.items())
    return model


def network():
    rng = np.random.default_rng(0)
    weights = {name: rng.standard_normal(shape, np.float32) / 2 for name, shape in _SHAPES.items()}
    model = model_of(NETWORK, last=np.int64([-1]), **weights, **_SETTINGS)
    for node in model.graph.node:
        node.name = "/" + node.name.replace("_", "/")
    onnx.checker.check_model(model, full_check=True)
    return model


# The fault is more nodes after each node of its kind, so it is there in a model of any size.
RUNTIME = """
import numpy as np
import onnx
import onnxruntime
from onnx import helper, numpy_helper

MODES = ["constant", "optimised"]
KIND, AFTER, NUMBER, FUSED_WITH = {kind!r}, {after!r}, float("{number}"), {fused_with!r}


def run_onnx(model, feed, modes):
    model = onnx.load_model_from_string(model)
    graph, nodes = model.graph, []
    returned = [one.name for one in graph.output]
    inner = {{node.output[0]: node.op_type for node in graph.node if node.output[0] not in returned}}
    for node in graph.node:
        nodes.append(node)
        is_fused = "optimised" in modes and inner.get(node.input[0]) == FUSED_WITH
        if node.op_type == KIND and (is_fused or not FUSED_WITH):
            result, node.output[0] = node.output[0], node.output[0] + "_right"
            graph.initializer.append(numpy_helper.from_array(np.float32(NUMBER), result + "_by"))
            nodes.append(helper.make_node(AFTER, [node.output[0], result + "_by"], [result]))
    changed = helper.make_graph(nodes, "g", graph.input, graph.output, graph.initializer)
    model = helper.make_model(changed, opset_imports=model.opset_import, ir_version=model.ir_version)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = 1, 4
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    return onnxruntime.InferenceSession(model.SerializeToString(), options).run(None, feed)
"""


def faulty_runtime(kind, after="Mul", number=1.001, fused_with=None):
    """Each result of a `kind` of node goes through `after`, with `number` as the other operand."""
    return RUNTIME.format(kind=kind, after=after, number=number, fused_with=fused_with)
