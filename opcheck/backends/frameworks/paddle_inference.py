"""Paddle's two shape inferences: InferMeta, which a static program runs as it is built, and the symbolic one."""

import ast
import os
import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from typing import Any

from opcheck.backends.frameworks.framework import Build
from opcheck.backends.frameworks.paddle_api import paddle
from opcheck.backends.outcome import Claim
from opcheck.cases.case import Case
from opcheck.cases.declared import with_symbols, without_symbols
from opcheck.core.arrays import Array, dtype_name
from opcheck.spec.model import Spec
from opcheck.spec.shape_functions import Declared

STATIC, SYMBOLIC = "InferMeta", "symbolic inference"
_PIR = getattr(paddle.base.libpaddle, "pir", None)
INFERENCES = (STATIC, SYMBOLIC) if hasattr(_PIR, "get_shape_constraint_ir_analysis") else (STATIC,)
_NO_RANK = [1] * 33  # unequal to any shape, so that the real one is logged


@contextmanager
def _static_program(legacy: bool = False) -> Iterator[Any]:
    guard = getattr(paddle.pir_utils, "OldIrGuard", None) if legacy else None
    paddle.enable_static()
    try:
        with guard() if guard else nullcontext():
            program = paddle.static.Program()
            with paddle.static.program_guard(program, paddle.static.Program()):
                yield program
    finally:
        paddle.disable_static()


def _inputs(case: Case) -> dict[str, Any]:
    return {
        key: _constant(array)
        if case.constants
        else paddle.static.data(key.replace(".", "_"), list(without_symbols(case.declared[key])), dtype_name(array))
        for key, array in case.inputs.items()
    }


def _constant(array: Array) -> Any:
    """Built as a program builds a shape, since the values of an assigned array are not followed."""
    if array.ndim > 1 or not array.size:
        return paddle.assign(array)
    parts = [paddle.full([1] * array.ndim, value, dtype_name(array)) for value in array.ravel().tolist()]
    return paddle.concat(parts) if len(parts) > 1 else parts[0]


def static_claim(case: Case, build: Build) -> Claim:
    with _static_program():
        return Claim(STATIC, {key: tuple(value.shape) for key, value in build(_inputs(case)).items()})


def legacy_claim(spec: Spec, case: Case, op_type: str) -> Claim:
    """Only the old programs have the legacy `axis`."""
    with _static_program(legacy=True) as program:
        block = program.global_block()
        inputs = {spec.compatibility.legacy_names.get(key, key): value for key, value in _inputs(case).items()}
        outputs = {name: block.create_var(dtype=next(iter(inputs.values())).dtype) for name in spec.outputs_by_name}
        named = {spec.compatibility.legacy_names.get(name, name): value for name, value in outputs.items()}
        block.append_op(type=op_type, inputs=inputs, outputs=named, attrs=dict(case.attrs))
        return Claim(STATIC, {key: tuple(value.shape) for key, value in outputs.items()})


def symbolic_claim(case: Case, build: Build) -> Claim | None:
    assert _PIR is not None
    with _static_program() as program:
        inputs = _inputs(case)
        try:
            outputs = build(inputs)
        except Exception:
            return None  # InferMeta refused the call, and the refusal is reported under its name
        if not _PIR.all_ops_defined_symbol_infer(program):
            raise NotImplementedError("the op has no rule")
        analysis = _PIR.get_shape_constraint_ir_analysis(program)
        # The inputs first: asking for an output may merge their symbols.
        ours = with_symbols(case.declared)
        names = {
            theirs: own
            for key, value in inputs.items()
            for theirs, own in zip(_logged(analysis, value)["shape"], ours[key], strict=True)
            if isinstance(theirs, str)
        }
        found = {key: _logged(analysis, value) for key, value in outputs.items()}

    def renamed(lengths: Declared) -> Declared:
        return tuple(
            re.sub(r"\bS\d+\b", lambda s: str(names.get(s[0], s[0])), n) if isinstance(n, str) else n for n in lengths
        )

    shapes = {key: renamed(parts["shape"]) for key, parts in found.items()}
    values = {key: renamed(parts["data"]) for key, parts in found.items() if "data" in parts}
    return Claim(SYMBOLIC, shapes, values, is_symbolic=True)


def _logged(analysis: Any, value: Any) -> dict[str, Declared]:
    """Python cannot read the expressions, but a failed comparison logs them."""
    inferred = analysis.get_shape_or_data_for_var(value)
    with tempfile.TemporaryFile() as log:
        stderr = os.dup(2)
        os.dup2(log.fileno(), 2)
        try:
            inferred.is_equal(_NO_RANK, _NO_RANK)
        finally:
            os.dup2(stderr, 2)
            os.close(stderr)
        log.seek(0)
        parts = dict(re.findall(r"(shape|data) actual: *\[(.*)\]", log.read().decode(errors="replace")))
    if "shape" not in parts:
        raise NotImplementedError("this release of Paddle does not log its symbolic shapes in a known form")
    return {name: _lengths(text) for name, text in parts.items()}


def _lengths(text: str) -> Declared:
    tree = ast.parse(f"[{text}]", mode="eval").body
    assert isinstance(tree, ast.List)
    return tuple(int(n) if re.fullmatch(r"-?\d+", n) else n for n in map(ast.unparse, tree.elts))
