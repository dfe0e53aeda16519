"""The process that loads a torch model's file, and runs one step of it under the recorder."""

import resource
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Any, NamedTuple

from opcheck.backends.choice import BackendChoice
from opcheck.core.channel import Channel
from opcheck.core.errors import UsageError, one_line
from opcheck.core.source_files import defined_names, load_module, where_raised
from opcheck.spec.reference_file import seed_everything
from opcheck.tools.model.request import ModelRequest


class Order(NamedTuple):
    request: ModelRequest
    backend: BackendChoice
    dtypes: tuple[str | None, ...]  # a step in each; None leaves the model as it is
    seed: int
    most_repeats: int | None
    with_dataflow: bool = False


def serve_model(channel: Channel) -> None:
    """Answers an Order with the backend's info, the recorder's messages, and at last None or a UsageError."""
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    order: Order = channel.receive()
    try:
        channel.send(order.backend.load().info)
        recorder = None
        for dtype in order.dtypes:
            model, args, kwargs = prepared(order.request, order.backend.device, dtype, order.seed)
            recorder = recorder or _recorder(channel, order)
            step(order.request, order.backend.device, model, args, kwargs, recorder.recording)
        channel.send(None)
    except UsageError as error:
        channel.send(error)


def _recorder(channel: Channel, order: Order) -> Any:
    """Imported after the model, when it is known whether that uses dynamo."""
    from opcheck.tools.model.aten_dataflow import DataflowRecorder
    from opcheck.tools.model.recorder import Recorder

    return (DataflowRecorder if order.with_dataflow else Recorder)(channel, order.most_repeats)


@contextmanager
def _blamed(path: Path, what: str) -> Iterator[None]:
    try:
        yield
    except UsageError:
        raise
    except (Exception, SystemExit) as error:
        raise UsageError(
            f"{where_raised(error, path)}: {what}: {type(error).__name__}: {one_line(str(error))}"
        ) from None


def _as_arguments(given: Any) -> tuple[list[Any], dict[str, Any]]:
    if isinstance(given, Mapping):
        return [], dict(given)
    return list(given) if isinstance(given, list | tuple) else [given], {}


def prepared(request: ModelRequest, device: str, dtype: str | None, seed: int) -> tuple[Any, list[Any], dict[str, Any]]:
    """The model and its arguments, on the device."""
    import torch
    from torch.utils._pytree import tree_map_only

    path, kind = request.path, dtype and getattr(torch, dtype)
    defined_names(path)  # reports a syntax error by its line
    seed_everything(seed % 2**32)
    with _blamed(path, "the model does not load"):
        file = vars(load_module(path))
        if "get_inputs" not in file or not ("get_model" in file or "Model" in file):
            raise UsageError(f"{path}: it needs get_inputs(), and either get_model() or Model with get_init_inputs()")
        if "get_model" in file:
            model = file["get_model"]()
        else:
            args, kwargs = _as_arguments(file.get("get_init_inputs", list)() or [])
            model = file["Model"](*args, **kwargs)
        if not callable(model):
            raise UsageError(f"{path}: get_model() returned {type(model).__name__}, not a module or a function")
        if isinstance(model, torch.nn.Module):
            model = model.to(device=device, dtype=kind).train(request.train)

    def placed(tensor: Any) -> Any:
        if not tensor.is_floating_point():
            return tensor.to(device)
        return tensor.detach().to(device, kind).requires_grad_(request.train)

    with _blamed(path, "get_inputs()"):
        args, kwargs = tree_map_only(torch.Tensor, placed, _as_arguments(file["get_inputs"]()))
    if request.train:  # autograd forbids a write to a leaf, and a model may write to its input
        args, kwargs = tree_map_only(torch.Tensor, torch.clone, (args, kwargs))
    return model, args, kwargs


def step(
    request: ModelRequest, device: str, model: Any, args: list[Any], kwargs: dict[str, Any], watching: Any = nullcontext
) -> Any:
    """The forward pass, whose result it returns, and under `--train` the backward. Both run in `watching()`."""
    import torch
    from torch.utils._pytree import tree_leaves

    with _blamed(request.path, "the model does not run"), torch.set_grad_enabled(request.train):
        kind = request.autocast and getattr(torch, request.autocast)
        with watching(), torch.autocast(torch.device(device).type, kind) if kind else nullcontext():
            result = model(*args, **kwargs)
        if request.train:
            loss = result.get("loss") if isinstance(result, Mapping) else getattr(result, "loss", None)
            ends = [one for one in tree_leaves(result if loss is None else loss) if getattr(one, "grad_fn", None)]
            if not ends:
                raise UsageError(f"--train: {request.path}: nothing that the model returns has a gradient")
            # Equal upstream gradients would cancel in a softmax or a norm, and leave their backward unchecked.
            upstream = [(torch.randn(one.shape) if one.ndim else torch.ones(())).to(one) for one in ends]
            with watching():
                torch.autograd.backward(ends, upstream)
    return result
