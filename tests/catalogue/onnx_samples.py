"""ONNX's own node cases, with the outputs that the standard expects."""

from contextlib import closing

import numpy as np
from onnx import TensorProto, numpy_helper
from onnx.backend.test.case.node import collect_testcases

from opcheck.backends.outcome import Outcome
from opcheck.engine.options import jobs_for
from opcheck.tools.model.diagnosis import Diagnosis
from opcheck.tools.model.onnx_judging import NodeJudge


def _array(value):
    value = numpy_helper.to_array(value) if isinstance(value, TensorProto) else value
    return np.asarray(value) if isinstance(value, np.generic) else value


def node_cases():
    for case in collect_testcases():
        (node, *others), (inputs, outputs) = case.model.graph.node, case.data_sets[0]
        inputs, outputs = [*map(_array, inputs)], [*map(_array, outputs)]
        if not others and not node.domain and all(isinstance(one, np.ndarray) for one in (*inputs, *outputs)):
            given = dict(zip((one.name for one in case.model.graph.input), inputs, strict=True))
            opset = next(one.version for one in case.model.opset_import if not one.domain)
            yield case.name, node, opset, [given.get(name) for name in node.input], outputs


def verdicts():
    judges = {}
    with closing(Diagnosis(*jobs_for(None, backend="onnxruntime"))) as diagnosis:
        for name, node, opset, inputs, outputs in node_cases():
            judge = judges.get(opset) or judges.setdefault(opset, NodeJudge(diagnosis, opset))
            expected = Outcome(outputs=dict(zip(filter(None, node.output), outputs, strict=True)))
            if judged := judge.by_spec(node, inputs, None, expected):
                yield name, judged.op, judged.verdict
