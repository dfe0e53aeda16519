"""Hands a model's file to the part that knows its kind."""

import sys
from importlib.util import find_spec

from opcheck.core.errors import UsageError
from opcheck.core.output_files import why_unwritable
from opcheck.core.results import Report
from opcheck.engine.job import Job
from opcheck.tools.model.request import ModelRequest, ShowProgress


def check_model(request: ModelRequest, job: Job, progress: ShowProgress | None = None) -> Report:
    if not request.path.is_file():
        raise UsageError(f"{request.path}: no such file")
    if job.resources.shard != (1, 1):
        raise UsageError("--shard does not go with `opcheck model`: each call needs the ones before it")
    if request.save_workload and (cause := why_unwritable(str(request.save_workload))):
        raise UsageError(f"--save-workload {request.save_workload}: cannot be written: {cause}")
    if request.is_onnx:
        if request.train or request.autocast:
            raise UsageError(f"{'--train' if request.train else '--autocast'} is for a torch model")
        try:
            from opcheck.tools.model.onnx_model import check_onnx
        except ModuleNotFoundError as error:
            install = f"{sys.executable} -m pip install onnx"
            raise UsageError(f"an ONNX model needs {error.name}, which is missing: {install}") from None
        return check_onnx(request, job, progress)
    if request.path.suffix != ".py":
        raise UsageError(f"{request.path}: a model is FILE.py or FILE.onnx")
    if request.inputs or request.shapes:
        raise UsageError("--inputs and --shape are for an ONNX model; a torch model's inputs come from get_inputs()")
    if job.backend.name not in ("torch", "torch-compile"):
        raise UsageError(f"--backend {job.backend.name} does not run torch models")
    require_torch()
    if job.backend.name == "torch-compile":
        from opcheck.tools.model.aten_fusion import check_compiled_model

        return check_compiled_model(request, job, progress)
    from opcheck.tools.model.torch_model import check_torch_model

    return check_torch_model(request, job, progress)


def require_torch() -> None:
    """The reference runs in this interpreter, whichever one runs the model."""
    if not find_spec("torch"):
        raise UsageError(
            f"the reference of a torch call needs torch, which is missing: {sys.executable} -m pip install torch"
        )
