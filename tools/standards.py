"""Writes opcheck/report/standards.json: every name in each standard, as the pinned packages list them."""

import inspect
import json
from pathlib import Path
from typing import Any

import array_api_strict
import onnx
import torch

PATH = Path(__file__).parent.parent / "opcheck/report/standards.json"


def onnx_operators() -> set[str]:
    return {schema.name for schema in onnx.defs.get_all_schemas() if not schema.domain and not schema.deprecated}


def core_aten_overloads() -> set[str]:
    names = [name.removeprefix("aten::") for name in torch._C._dispatch_get_all_op_names() if name.startswith("aten::")]
    pairs = [(op, overload or "default") for op, _, overload in (name.partition(".") for name in names)]
    return {f"{op}.{one}" for op, one in pairs if torch.Tag.core in getattr(getattr(torch.ops.aten, op), one).tags}


def array_api_functions() -> set[str]:
    modules = {"": array_api_strict, "fft.": array_api_strict.fft, "linalg.": array_api_strict.linalg}
    return {
        prefix + name
        for prefix, module in modules.items()
        for name in module.__all__
        if inspect.isfunction(getattr(module, name, None)) and "array_api_strict" not in name and name[0] != "_"
    }


def standards() -> dict[str, Any]:
    """By the dialect that a spec's `calls` has for it."""
    return {
        "onnx": {
            "title": f"ONNX opset {onnx.defs.onnx_opset_version()}",
            "unit": "operators",
            "names": sorted(onnx_operators()),
        },
        "aten": {
            "title": f"Core ATen of torch {'.'.join(torch.__version__.split('.')[:2])}",
            "unit": "overloads",
            "names": sorted(core_aten_overloads()),
        },
        "array_api": {
            "title": f"Array API {array_api_strict.__array_api_version__}",
            "unit": "functions",
            "names": sorted(array_api_functions()),
        },
    }


if __name__ == "__main__":
    lines = (f"{json.dumps(dialect)}: {json.dumps(standard)}" for dialect, standard in standards().items())
    PATH.write_text("{\n" + ",\n".join(lines) + "\n}\n")
