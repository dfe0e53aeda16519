import openvino

import opcheck

CORE = openvino.Core()


@opcheck.kernel(conventions=["flush-subnormals", "narrow-to-32-bits"], few_shapes=True)
def run_onnx(model, feed):
    return CORE.compile_model(CORE.read_model(model), "CPU", {"INFERENCE_PRECISION_HINT": "f32"})(feed).to_tuple()
